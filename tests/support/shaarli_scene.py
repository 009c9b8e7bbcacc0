"""The setting of most tests of the proxy."""

from dataclasses import dataclass

from tests.support.front_server import FrontServer
from tests.support.shaarli_server import ShaarliUser

SPORTS = ["cycling", "marathon", "triathlon", "football", "tennis", "swimming"]


def narrow_tags(number):
    return " ".join(SPORTS[(number + step) % len(SPORTS)] for step in range(2 + number % 2))


@dataclass
class Scene:
    """A real Shaarli behind a server that can misbehave, its owner through the proxy, and their other device."""

    proxy: object
    shaarli: object
    front: FrontServer
    user: ShaarliUser
    elsewhere: ShaarliUser

    def save_many(self, count, start=0, user=None):
        for number in range(start, start + count):
            (user or self.user).save(f"https://example.org/{number}", narrow_tags(number), f"Race {number}")

    def forge(self, saves=8, **settings):
        """Return the decoys, as Shaarli holds them."""
        self.save_many(saves)
        self.proxy.set_site(**{"mode": "forge", "audience": "operator", "rate": 0.3, **settings})
        outcome = self.proxy.send()
        assert not outcome["failed"], outcome
        assert outcome["done"] >= 2
        return self.decoys_on_site()

    def decoys_on_site(self):
        return [each for each in self.shaarli.bookmarks() if "example.org" not in each["url"]]

    def state_of(self, decoy):
        return next(each["state"] for each in self.proxy.decoys() if each["url"] == decoy["url"])
