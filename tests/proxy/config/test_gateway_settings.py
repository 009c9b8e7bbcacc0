import pytest

from profiles.errors import TagveilError
from proxy.config import file as config_file
from proxy.config.home import Home

SITE = {"kind": "shaarli", "url": "https://links.example.org"}
GATEWAY = {"gateway_port": 8082, "gateway_to": "http://127.0.0.1:9090/"}


@pytest.mark.parametrize(
    ("values", "cause"),
    [
        ({"gateway_to": None}, "needs both"),
        ({"gateway_to": "127.0.0.1:9090"}, "must start with"),
        ({"gateway_to": "https://links.example.org"}, "must be an http://"),
        ({"gateway_to": "http://127.0.0.1:9090/links"}, "no path"),
        ({"gateway_to": "http://localhost:8081"}, "own dashboard.port"),
        ({"gateway_to": "http://127.0.0.1:8082"}, "own sites.links.gateway_port"),
        ({"gateway_port": 8080}, "must differ"),
        ({"kind": "pinboard"}, "your own Shaarli or linkding"),
        ({"own": False}, "your own Shaarli or linkding"),
    ],
)
def test_a_gateway_that_could_not_work_is_refused(values, cause):
    with pytest.raises(TagveilError, match=cause):
        config_file.edit(Home(), ("sites", "links"), SITE | GATEWAY | values)


@pytest.mark.parametrize(
    ("url", "cause"),
    [
        ("http://tagveil.example.org", "must be an https://"),
        ("https://links.example.org/tagveil", "host name of its own"),
        ("https://Links.example.org:443/", "host name of its own"),
    ],
)
def test_the_dashboard_is_published_only_by_https_and_apart_from_the_sites(url, cause):
    config_file.edit(Home(), ("sites", "links"), SITE | GATEWAY)
    with pytest.raises(TagveilError, match=cause):
        config_file.edit(Home(), ("dashboard",), {"url": url})
