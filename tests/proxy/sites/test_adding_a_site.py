"""Runs the example in docs/development/adding-a-site.md."""

import re
import sys
from pathlib import Path
from types import ModuleType

from proxy.sites import KINDS, Kind
from tests.support.hiding import DIAGNOSIS, Hiding
from tests.support.scene import settled
from tests.support.stand_ins.base import StandIn, as_json, handles

PAGE = Path(__file__).parents[3] / "docs" / "development" / "adding-a-site.md"


class Marks(StandIn):
    def admit(self, call):
        return None if call.headers["authorization"] == "Key secret" else as_json({}, 401)

    @handles("GET", "/api/marks")
    def listing(self, call):
        return as_json([each for each in self.items if call.query.get("url") in (None, each["url"])])

    @handles("PATCH", r"/api/marks/(\d+)")
    def change(self, call, id):
        self.items[int(id)] |= call.fields
        return as_json({})


def test_the_example_finds_hides_and_undoes(monkeypatch, proxy, running):
    blocks = dict(re.findall(r"```(\w+)\n(.*?)```", PAGE.read_text(), re.DOTALL))
    [(kind, target)] = eval(f"{{{blocks['text']}}}", {"Kind": Kind}).items()
    module = ModuleType(f"proxy.sites.{kind}")
    exec(blocks["python"], vars(module))
    monkeypatch.setitem(sys.modules, module.__name__, module)
    monkeypatch.setitem(KINDS, kind, target)

    server = running(Marks())
    for id, title in enumerate((DIAGNOSIS, "Golf")):
        server.items.append(
            {"id": id, "url": f"https://example.org/{id}", "title": title, "tags": [], "public": True}
        )
    proxy.add_site(kind=kind, url=server.url)
    proxy.api("PUT", "/sites/links/token", {"token": "secret"})
    assert settled(proxy)["bookmarks"] == 2
    Hiding(proxy).hide(topics=["health"])
    assert [each["public"] for each in server.items] == [False, True]
    Hiding(proxy).unhide(all=True)
    assert ([each["public"] for each in server.items], settled(proxy)["problems"]) == ([True, True], [])
