"""A directory and its feeds on loopback, and made-up articles to fill them."""

import hashlib
import json
from urllib.parse import urljoin
from xml.sax.saxutils import escape

from forgery.supply import directory
from profiles.posts import Post
from tests.support.front_server import FrontServer

SUMMARY = "A short tour of the main ideas, with examples."
_THINGS = {
    "programming": (
        "{} in Python: a programming tutorial",
        "Loops Functions Classes Generators Decorators Modules",
    ),
    "music": ("A new jazz album for {} and orchestra", "piano guitar trumpet violin cello flute"),
    "education": ("How teachers bring {} into the classroom", "maps puzzles stories drawing games reading"),
    "space": ("Telescope sees {} in a distant galaxy", "stars planets moons dust rings clouds"),
    "tennis": ("Wimbledon tennis: the {} of the final", "rallies serves volleys aces highlights winners"),
}
SUBJECTS = tuple(_THINGS)


def articles(subject, host="news.example.net"):
    title, things = _THINGS[subject]
    return [
        Post(f"https://{host}/{subject}/{thing.lower()}", title.format(thing), notes=SUMMARY)
        for thing in things.split()
    ]


def rss(posts):
    items = "".join(
        f"<item><title>{escape(post.title)}</title><link>{escape(post.url)}</link>"
        f"<description>{escape(post.notes)}</description></item>"
        for post in posts
    )
    site = escape(urljoin(posts[0].url, "/")) if posts else ""
    return f'<rss version="2.0"><channel><link>{site}</link>{items}</channel></rss>'.encode()


class FeedWeb(FrontServer):
    """`answers` maps a path to its (status, headers, body). Any other path is not found."""

    def __init__(self):
        super().__init__()
        self.answers, self.sections = {}, {}
        self.interfere = lambda arrival, _: self.answers.get(arrival.path, (404, [], b""))

    def add(self, path, posts, subject=None):
        self.answers[path] = (200, [], rss(posts))
        if subject:
            self.sections.setdefault(subject, []).append(self.url + path)
        return self.url + path

    def fill(self, feeds_each):
        for subject in SUBJECTS:
            for number in range(feeds_each):
                self.add(f"/{subject}{number}", articles(subject, f"{subject}{number}.example.net"), subject)

    def stand_in(self, patch, own=()):
        """Take the place of the public directories and of our own feeds. `patch` sets an attribute."""
        data = json.dumps(
            {name: {"source_language": "en", "feeds": urls} for name, urls in self.sections.items()}
        )
        self.answers["/directory"] = (200, [], data.encode())
        checksum = hashlib.sha256(data.encode()).hexdigest()
        listing = directory.Listing(f"{self.url}/directory", checksum, {name: name for name in self.sections})
        patch(directory, "listings", lambda: [listing])
        patch(directory, "own_feeds", lambda: list(own))

    def asked(self):
        """The paths that were requested since the last call."""
        paths = [arrival.path for arrival in self.arrivals]
        self.arrivals.clear()
        return paths
