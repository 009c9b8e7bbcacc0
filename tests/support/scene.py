"""A site behind a server that can misbehave, its user through the proxy, and their other device."""

import asyncio
from dataclasses import dataclass
from urllib.parse import unquote_plus

from tests.support import users
from tests.support.proxy_harness import ApiError

WAYS_IN = [
    *(users.ShaarliForms, users.ShaarliApi, users.LinkdingForms, users.LinkdingApi),
    *(users.PinboardToken, users.RaindropToken, users.RaindropApp),
]
SPORTS = ["cycling", "marathon", "triathlon", "football", "tennis", "swimming"]


def caught_up(proxy):
    live = proxy.engine.sites["links"].live

    async def wait():
        await live.connection.inbox.join()
        while live.freshness.stale_since and not live.health.paused and live.connection.usable_logins():
            await asyncio.sleep(0.01)

    asyncio.run_coroutine_threadsafe(asyncio.wait_for(wait(), 60), proxy.loop).result()


def settled(proxy):
    """The site's status once the proxy has caught up with it, for which `status` waits only briefly."""
    proxy.api("GET", "/sites/links/activity")  # any call applies an edit to config.toml
    caught_up(proxy)
    return proxy.status()


def text_of(arrival):
    return unquote_plus(f"{arrival.path} {arrival.body.decode()}")


def creates(arrival):
    path = arrival.path.partition("?")[0]
    posted = path.endswith(("/admin/shaare", "/links", "/bookmarks/new", "/api/bookmarks/", "/raindrop"))
    return path.endswith("/posts/add") or (posted and arrival.method == "POST")


@dataclass
class Scene:
    proxy: object
    server: object
    front: object
    user: object
    elsewhere: object
    connect: object  # makes another user, by name, who goes through the proxy

    def save_many(self, count=4):
        for number in range(count):
            tags = [SPORTS[(number + step) % len(SPORTS)] for step in range(2)]
            self.user.save(f"https://example.org/{number}", tags, f"Race {number}")
        return self.status()

    def status(self):
        return settled(self.proxy)

    def start_forging(self, **settings):
        self.proxy.set_site(**{"mode": "forge", "audience": "public", "rate": 0.45, **settings})

    def forge(self, saves=4):
        """Return the decoys, as the site holds them."""
        self.save_many(saves)
        self.start_forging()
        outcome = self.proxy.send()
        assert not outcome["failed"], outcome
        assert len(self.decoys()) >= 3
        self.proxy.set_site(mode="watch")
        return self.decoys()

    def why_not_sent(self):
        try:
            return self.proxy.send()["message"]
        except ApiError as error:
            return str(error)

    def decoys(self):
        return [each for each in self.elsewhere.bookmarks() if "example.org" not in each.url]

    def held(self, url):
        return [each for each in self.elsewhere.bookmarks() if each.url == url]

    def purge(self):
        outcome = self.proxy.purge()
        assert not outcome["failed"], outcome
        return outcome

    def state_of(self, decoy):
        self.status()
        return next(each["state"] for each in self.proxy.decoys() if each["url"] == decoy.url)
