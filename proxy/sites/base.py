"""The account that every kind of site has, and the part that takes decoys.

They translate between the site's wire format and ours. All of it runs on the event loop, so it must be quick or
a coroutine.
"""

from abc import ABC, abstractmethod
from collections.abc import AsyncIterator, Awaitable, Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import ClassVar, Self
from urllib.parse import urlsplit

from profiles.errors import TagveilError
from profiles.posts import Post
from proxy.events import Bookmark, Survey
from proxy.sites.client import Client, Login, Reply, Request
from proxy.sites.parsing import checked_token


class DeclinedError(TagveilError):
    """From `Poster.create`: this page cannot be a decoy here, and nothing was stored."""


def ascii_host(host: str) -> str:
    """mitmproxy decodes an international name, which the settings hold as it is on the wire."""
    return host.lower() if host.isascii() else host.encode("idna").decode()


@dataclass(frozen=True, slots=True)
class Base:
    """A URL at or below which everything belongs to the site."""

    url: str
    scheme: str
    host: str
    port: int
    path: str

    @classmethod
    def parse(cls, url: str) -> Self:
        parts = urlsplit(url)
        port = parts.port or (443 if parts.scheme == "https" else 80)
        return cls(url, parts.scheme, parts.hostname or "", port, parts.path)

    def holds(self, request: Request) -> bool:
        if (request.scheme, ascii_host(request.host), request.port) != (self.scheme, self.host, self.port):
            return False
        rest = request.path.removeprefix(self.path)
        return request.path.startswith(self.path) and rest[:1] in ("", "/", "?")


@dataclass(frozen=True, slots=True)
class Route:
    """What one kind of request means to us. Bodies that it does not ask for are streamed unread."""

    name: str
    writes: bool = False  # it may change bookmarks, so no write of ours may overlap it
    reads_request: bool = False
    reads_reply: bool = False
    informs: bool = False  # `events` should see it, although it neither writes nor has a body to read
    names_pages: bool = False  # a form, lookup, save or import: see `Traffic.mentions`
    lists_others: bool = False  # an unfiltered public listing, which gives `Seen` events
    shows_decoys: bool = False  # a page for `Folder.fold`
    any_login: bool = False  # it carries no login that we can use, so another may withdraw a decoy for it
    keeps_pace: bool = False  # the site may refuse it if it comes too soon after a request of ours
    logs_in: bool = False
    logs_out: bool = False


@dataclass(frozen=True, slots=True)
class Mention:
    """A page that the user's request is about."""

    url: str
    restoring: Post | None = None  # the entry, when it comes from an imported file
    editing: str | None = None  # the id, when the request edits a bookmark that exists


class Site:
    """The user's account on a site."""

    label: ClassVar[str]
    default_url: ClassVar[str | None] = None
    hosted: ClassVar[bool] = False  # somebody else runs it, as a rule
    has_posts: ClassVar[bool] = False  # the user's own words, and not bookmarks
    unjudged: ClassVar[str] = ""  # a sentence on what is public there and is not read
    refusal: ClassVar[str | None] = None  # why it takes no decoys
    # It has no accounts that we can tell apart, so its listings are other people's only when it is not your own.
    single_user: ClassVar[bool] = False
    no_login: ClassVar[str | None] = None  # what to tell the user where no login can be borrowed
    hidden_prefix: ClassVar[str | None] = None  # visitors do not see a tag that starts with this
    takes_token: ClassVar[bool] = False  # see `token_login`
    token_scheme: ClassVar[str] = "Bearer"  # in the Authorization header
    token_help: ClassVar[str] = ""  # what the token is called, and where the user finds it
    misses_saves: ClassVar[bool] = False  # some cannot be read in passing, so any login is used to poll

    def __init__(self, url: str) -> None:
        self.url = url
        self.handle: str | None = None  # the setting, for a kind that logs in by name
        self.bases = tuple(map(Base.parse, self.base_urls()))

    def base_urls(self) -> Iterable[str]:
        return [self.url]

    def base_of(self, request: Request) -> Base | None:
        return max(
            (base for base in self.bases if base.holds(request)), key=lambda b: len(b.path), default=None
        )

    def path_of(self, request: Request) -> str:
        """The request's path below its base, without the query or a trailing slash. The root is ''."""
        base = self.base_of(request)
        return request.path.partition("?")[0].removeprefix(base.path if base else "").rstrip("/")

    @classmethod
    def recognise(cls, page: Reply, url: str) -> str | None:
        """The site's base URL, if this page, fetched from `url` with no login, is one of this kind's."""
        return None

    @classmethod
    async def confirm(cls, url: str, visit: Callable[[str], Awaitable[Reply]]) -> str:
        """A closer look at a site that has been recognised. Return its base URL, or refuse it."""
        return url

    def token_login(self, token: str) -> Login:
        """The login for an API token that the user gives us on purpose."""
        if not self.takes_token:
            raise TagveilError(f"{self.label} needs no token: Tagveil uses the login that it sees.")
        header = f"{self.token_scheme} {checked_token(token, self.label)}"
        return Login("token", self.bases[0].url, token, {"authorization": [header]})

    def turned_down(self, request: Request, response: Reply) -> bool:
        """Whether the reply says that the login is no good. Its body may be unread."""
        return response.status_code == 401

    async def identify(self, client: Client, expected: str | None) -> str:
        """Name the account behind a login. `expected` is the name given for the account that we watch."""
        return "owner"

    async def holds(self, client: Client, samples: Sequence[Bookmark]) -> bool:
        """Whether a login under another name is provably for the account that has these, so it was renamed."""
        return False

    async def stamp(self, client: Client) -> str | None:
        """For a poll: a text that changes whenever any bookmark does, from at most two small requests."""
        return None

    async def survey(self, client: Client) -> Survey:
        """A look before a write, to notice another device at work."""
        return Survey(stamp=await self.stamp(client))

    async def shows_visitors(self, client: Client) -> bool:
        """Look as a visitor at an account that has public bookmarks. False only on proof that none shows."""
        return True

    def spacing(self, request: Request) -> Mapping[str, float]:
        """The rate limits that a request falls under, each with the seconds that must follow it."""
        return {}

    def exhausted_for(self, response: Reply, now: float) -> float:
        """The seconds for which the reply's headers say that the allowance is used up."""
        return 0.0

    def history(self, client: Client) -> AsyncIterator[Sequence[Bookmark]]:
        """Every post in the account, page by page. Raise rather than stop short."""
        raise TagveilError(f"Tagveil cannot read a history from {self.label}. Try `tagveil import`.")


class Part[S: Site]:
    """Something that can be done with an account. `KINDS` says which parts each kind has."""

    def __init__(self, site: S) -> None:
        self.site = site


class Poster[S: Site](Part[S], ABC):
    """Adds and deletes decoys."""

    fetches_pages: ClassVar[bool] = False  # its server may fetch a decoy's page, whatever we do

    @abstractmethod
    async def find(self, client: Client, url: str, known_id: str | None = None) -> Sequence[Bookmark]:
        """The bookmarks for this URL, exactly as stored. Return none only when the site says there are none."""

    @abstractmethod
    async def create(self, client: Client, post: Post) -> Bookmark | None:
        """Add a bookmark just after `find` found none. Return it as stored, or None to have it looked up."""

    @abstractmethod
    async def delete(self, client: Client, bookmark: Bookmark) -> None:
        """Delete what `find` has just returned. The caller looks again to see that it went."""


class LosesWrites(ABC):
    """A site that can lose one of two writes that overlap."""

    @abstractmethod
    async def overlapped(self, client: Client) -> bool:
        """Whether the site shows another write at about the time of this conversation's. False if it cannot say."""

    @abstractmethod
    async def put_back(self, client: Client, post: Post, over: Bookmark | None) -> None:
        """Repeat a save of the user's that was lost. `find` has just returned `over`, or nothing."""
