import gzip
import tracemalloc
import zlib

import brotli
import httpx
import pytest
from mitmproxy import http
from mitmproxy.net.encoding import zstd

from proxy.sites.bodies import UnreadBodyError, decoded, form_fields, uploaded_posts

PACKERS = {"gzip": gzip.compress, "zstd": zstd.compress, "deflate": zlib.compress, "br": brotli.compress}
PAGE = b"".join(b"<p>%d</p>" % number for number in range(3000))


def reply(encoding, raw):
    response = http.Response.make(200, b"", {"content-encoding": encoding})
    response.raw_content = raw
    return response


def upload(**files):
    sent = httpx.Request("POST", "http://site/", data={"token": "x"}, files=files)
    return http.Request.make("POST", "http://site/", sent.read(), dict(sent.headers))


@pytest.mark.parametrize("encoding", ["gzip", "zstd"])
def test_every_member_or_frame_is_read_and_counts_towards_the_limit(encoding):
    response = reply(encoding, PACKERS[encoding](PAGE) * 2)
    assert decoded(response).content == PAGE * 2
    with pytest.raises(UnreadBodyError):
        decoded(response, len(PAGE) * 2 - 1)


@pytest.mark.parametrize("encoding", PACKERS)
def test_a_body_that_is_cut_short_or_runs_on_does_not_pass_for_whole(encoding):
    whole = PACKERS[encoding](PAGE)
    assert decoded(reply(encoding, whole), len(PAGE)).content == PAGE
    for raw in (whole[:-1], whole[: len(whole) // 2], whole + whole[:20], whole + b"more"):
        with pytest.raises(UnreadBodyError):
            decoded(reply(encoding, raw))


def test_the_limit_holds_for_a_plain_body():
    assert decoded(reply("identity", PAGE), len(PAGE)).content == PAGE
    with pytest.raises(UnreadBodyError):
        decoded(reply("identity", PAGE), len(PAGE) - 1)


def test_a_large_import_is_read_whole_in_little_memory():
    entry = '<DT><A HREF="https://example.org/{}" TAGS="café">Één</A>\r\n<DD>' + "é--\r\n" * 1500 + "end\r\n"
    backup = "".join(map(entry.format, range(2000))).encode()
    request = upload(other=b'<DT><A HREF="https://example.net/">No</A>', file=backup)
    assert len(request.raw_content) > 16 * 2**20
    tracemalloc.start()
    try:
        read = [
            (each.url, each.title, each.tags, len(each.notes)) for each in uploaded_posts(request, "file")
        ]
        _, peak = tracemalloc.get_traced_memory()
    finally:
        tracemalloc.stop()
    assert read == [(f"https://example.org/{number}", "Één", ("café",), 7503) for number in range(2000)]
    assert peak < 2 * 2**20


def test_an_upload_past_the_limit_or_with_endless_headers_is_refused(monkeypatch):
    request = upload(file=PAGE)
    endless = request.copy()
    endless.content = request.content.partition(b"\r\n\r\n")[0] + b"x" * 2**20
    with pytest.raises(UnreadBodyError):
        list(uploaded_posts(endless, "file"))
    monkeypatch.setattr("proxy.sites.bodies.UPLOAD_LIMIT", len(PAGE))
    with pytest.raises(UnreadBodyError):
        list(uploaded_posts(request, "file"))


def test_an_upload_keeps_its_line_breaks_and_letters():
    text = "één\r\n\r\ntwo\nthree\n" * 50_000
    sent = httpx.Request(
        "POST", "http://site/", data={"tags": ["old", "café"]}, files={"file": text.encode()}
    )
    request = http.Request.make("POST", "http://site/", sent.read(), dict(sent.headers))
    assert form_fields(request) == {"tags": "café", "file": text}
