import socket

from mitmproxy.test import tflow

from proxy.traffic.addon import Addon
from tests.support.shaarli_server import ShaarliUser


def test_websocket_messages_are_not_kept_once_relayed():
    flow = tflow.twebsocketflow()
    newest = flow.websocket.messages[-1]
    Addon(lambda request: None).websocket_message(flow)
    assert flow.websocket.messages == [newest]


def test_an_international_host_is_watched(proxy, shaarli, monkeypatch):
    resolve = socket.getaddrinfo
    names = ("bücher.test", "xn--bcher-kva.test")
    monkeypatch.setattr(
        socket,
        "getaddrinfo",
        lambda host, *rest, **more: resolve("127.0.0.1" if host in names else host, *rest, **more),
    )
    url = f"http://bücher.test:{shaarli.port}"
    proxy.add_site(kind="shaarli", url=url)
    ShaarliUser(shaarli.url).log_in().save("https://example.org/earlier", "golf")
    ShaarliUser(url, **proxy.client_options()).api(
        "POST", "/links", json={"url": "https://example.org/", "tags": ["jazz"]}
    )
    assert proxy.status()["real_tags"] >= 1
    assert proxy.sync()["unchanged"] >= 1
    assert (proxy.status()["real_tags"], proxy.status()["problems"]) == (2, [])
