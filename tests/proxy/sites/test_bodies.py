import httpx
from mitmproxy import http

from proxy.sites.bodies import form_fields


def test_an_upload_keeps_its_line_breaks_and_letters():
    text = "één\r\n\r\ntwo\nthree\n" * 50_000
    sent = httpx.Request(
        "POST", "http://site/", data={"tags": ["old", "café"]}, files={"file": text.encode()}
    )
    request = http.Request.make("POST", "http://site/", sent.read(), dict(sent.headers))
    assert form_fields(request) == {"tags": "café", "file": text}
