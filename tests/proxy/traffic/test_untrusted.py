import httpx
import pytest

from tests.support.front_server import FrontServer, make_certificate


@pytest.mark.parametrize(
    ("listed", "trusted", "remedy"),
    [("localhost", False, "site set links --ca-file FILE"), ("other.test", True, "site set links --url")],
)
def test_a_refused_certificate_gets_a_page_with_its_remedy(proxy, tmp_path, listed, trusted, remedy):
    certificate, tls = make_certificate(tmp_path, [listed])
    with FrontServer(None, tls, "localhost") as site:
        proxy.add_site(kind="shaarli", url=site.url, ca_file=str(certificate) if trusted else None)
        with httpx.Client(trust_env=False, **proxy.client_options()) as client:
            for reply in (client.get(site.url), client.post(f"{site.url}/admin/shaare", data={"a": "b"})):
                assert (reply.status_code, remedy in reply.text) == (502, True)
    assert site.arrivals == []
    assert proxy.status()["problems"] == []
