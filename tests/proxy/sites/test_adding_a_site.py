"""Runs the example in docs/adding-a-site.md."""

import re
import sys
from pathlib import Path
from types import ModuleType

import httpx

from proxy.sites import KINDS, Kind
from tests.support.scene import SPORTS, settled
from tests.support.stand_ins.base import StandIn, as_json, handles

PAGE = Path(__file__).parents[3] / "docs" / "adding-a-site.md"


class Marks(StandIn):
    def admit(self, call):
        return None if call.headers["authorization"] == "Key secret" else as_json({}, 401)

    @handles("GET", "/api/marks")
    def listing(self, call):
        return as_json([each for each in self.items if call.query.get("url") in (None, each["url"])])

    @handles("POST", "/api/marks")
    def save(self, call):
        self.items.append(
            {"id": self.next_id("id"), "title": "A page", "notes": "", "public": True} | call.fields
        )
        return as_json(self.items[-1], 201)

    @handles("DELETE", r"/api/marks/(\d+)")
    def delete(self, call, id):
        self.items = [each for each in self.items if each["id"] != int(id)]
        return 204, [], b""


def test_the_example_watches_forges_and_purges(monkeypatch, proxy, running):
    blocks = dict(re.findall(r"```(\w+)\n(.*?)```", PAGE.read_text(), re.DOTALL))
    [(kind, target)] = eval(f"{{{blocks['text']}}}", {"Kind": Kind}).items()
    module = ModuleType(f"proxy.sites.{kind}")
    exec(blocks["python"], vars(module))
    monkeypatch.setitem(sys.modules, module.__name__, module)
    monkeypatch.setitem(KINDS, kind, target)

    server = running(Marks())
    options = {"headers": {"Authorization": "Key secret"}, "trust_env": False, "timeout": 60}
    user = running(httpx.Client(base_url=server.url, **options, **proxy.client_options()))
    user.post("/api/marks", json={"url": "https://example.org/earlier", "tags": SPORTS[:2]})
    proxy.add_site(kind=kind, url=server.url)
    for number in range(3):
        user.post("/api/marks", json={"url": f"https://example.org/{number}", "tags": SPORTS[2:]})
    user.delete("/api/marks/4")
    assert settled(proxy)["real_tags"] == 10

    proxy.set_site(mode="forge", audience="public", rate=0.45)
    assert not proxy.send()["failed"]
    proxy.set_site(mode="watch")
    wanted, *others = proxy.decoys("posted")
    user.post("/api/marks", json={"url": wanted["url"], "tags": ["mine"]})
    assert proxy.purge()["done"] == len(others) > 0
    assert [each["tags"] for each in server.items] == [SPORTS[:2], SPORTS[2:], SPORTS[2:], ["mine"]]
    assert not settled(proxy)["problems"]
