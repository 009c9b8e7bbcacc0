"""Hiding through the control API, as the commands and the dashboard do it."""

import json
import subprocess

from tests.support.helpers import shared_data
from tests.support.shaarli_server import _DUMP

DIAGNOSIS = "Newly diagnosed with HIV"


class Hiding:
    def __init__(self, proxy, name="links"):
        self._proxy, self._path = proxy, f"/sites/{name}/hiding"

    def call(self, action, **body):
        return self._proxy.api("POST", f"{self._path}/{action}", body)

    def preview(self, **choice):
        return self.call("preview", **choice)

    def hide(self, **choice):
        return self.call("hide", urls=[each["url"] for each in self.preview(**choice)["bookmarks"]])

    def unhide(self, **choice):
        return self.call(
            "unhide", urls=[each["url"] for each in self.call("unhide/preview", **choice)["bookmarks"]]
        )

    def journal(self):
        return self._proxy.api("GET", f"{self._path}/journal")

    def caught(self):
        return self._proxy.api("GET", f"{self._path}/caught")


def private_urls(scene):
    return {each.url for each in scene.elsewhere.bookmarks() if not each.public}


def records(shaarli):
    """Every field in Shaarli's datastore but the time of modification, by id."""
    output = subprocess.run(["php", "-r", _DUMP, shaarli.datastore], capture_output=True, check=True).stdout
    return {
        x["id"]: x | {"updated": None, "sticky": bool(x["sticky"]), "private": bool(x["private"])}
        for x in json.loads(output)
    }


def import_history(owner):
    owner.import_file(shared_data("exports/delicious-large.html").read_bytes())
