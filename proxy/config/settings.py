"""What config.toml may say."""

from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal, Self
from urllib.parse import urlsplit

from pydantic import (
    AfterValidator,
    AnyHttpUrl,
    BaseModel,
    ConfigDict,
    Field,
    StringConstraints,
    TypeAdapter,
    ValidationError,
    field_validator,
    model_validator,
)

from forgery.account import Policy
from forgery.strategies import Strategy
from profiles.categories import CATEGORIES, category_named
from profiles.errors import TagveilError
from profiles.findings.topics import ALL, topic_named
from profiles.population import bundled_profile
from profiles.posts import Audience
from profiles.risk import DEFAULT_THRESHOLD_BITS
from proxy.config.addresses import host_and_port, is_loopback, origin_of
from proxy.config.site_tokens import variable_for
from proxy.sites import KINDS, site_class

if TYPE_CHECKING:  # it loads mitmproxy
    from proxy.sites.base import Base, Site

type Mode = Literal["off", "watch", "suggest", "forge"]

GATEWAY_KINDS = ("shaarli", "linkding")
_CHOICES = ("kind", "mode", "audience", "strategy", "population")
_SHARE: TypeAdapter[float] = TypeAdapter(Annotated[float, Field(ge=0, lt=1)])


def _web_address(text: str) -> str:
    if not text.strip().lower().startswith(("http://", "https://")):
        raise ValueError("must start with https:// or http://")
    return str(AnyHttpUrl(text.strip()))


def _bare(url: str) -> str:
    parts = urlsplit(url)
    if "@" in parts.netloc or parts.query or parts.fragment:
        raise ValueError("must be a plain address, with no login, '?' or '#' in it")
    return url.rstrip("/")


def _topic_or_all(text: str) -> str:
    return ALL if text.strip().lower() == ALL else topic_named(text)


def _handle(text: str) -> str:
    from proxy.sites.bluesky import handles  # only a Bluesky site need load it

    return handles.clean(text)


Port = Annotated[int, Field(ge=0, le=65535)]  # 0 takes any free port
UserPath = Annotated[Path, AfterValidator(Path.expanduser)]
WebAddress = Annotated[str, AfterValidator(_web_address)]
Word = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1)]
SiteName = Annotated[str, Field(pattern=r"^[\w][\w.-]{0,63}$")]


class Section(BaseModel):
    # A misspelt key would otherwise leave a default in force without a word.
    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False, hide_input_in_errors=True)

    @field_validator("*", mode="wrap")
    @classmethod
    def _name_the_key(cls, value: Any, validate: Any) -> Any:
        try:
            return validate(value)
        except TagveilError as error:
            raise ValueError(str(error)) from None


class ProxySettings(Section):
    port: Port = Field(
        default=8080,
        description="The port on 127.0.0.1 that a browser uses as its proxy. `0` takes any free one.",
    )
    upstream: str | None = Field(
        default=None,
        description="An HTTP or HTTPS proxy that you already use, as `http://user:password@host:port`. All of "
        'Tagveil\'s traffic goes through it. `"none"` connects directly. If the system has a proxy and this is '
        "not set, Tagveil refuses to start. SOCKS is not supported.",
    )
    ca_file: UserPath | None = Field(
        default=None, description="A PEM file with one more CA to trust for every host, besides the system's."
    )

    @field_validator("upstream")
    @classmethod
    def _proxy_or_none(cls, text: str | None) -> str | None:
        return text if text in (None, "none") else _web_address(text or "").rstrip("/")

    @property
    def chain(self) -> str | None:
        """The proxy that all our traffic goes through, if there is one."""
        return None if self.upstream == "none" else self.upstream


class DashboardSettings(Section):
    port: Port = Field(default=8081, description="The port on 127.0.0.1 for the dashboard and the API.")
    url: WebAddress | None = Field(
        default=None,
        description="The HTTPS address at which your web server publishes the dashboard, on a host name of "
        "its own. Phones pair there, and warnings link to it.",
    )

    @field_validator("url")
    @classmethod
    def _by_https(cls, url: str | None) -> str | None:
        if url and not (url.startswith("https:") or is_loopback(host_and_port(url)[0])):
            raise ValueError("must be an https:// address, or anyone on the way could read the dashboard key")
        return url and _bare(url)


class RiskSettings(Section):
    threshold_bits: float = Field(
        default=DEFAULT_THRESHOLD_BITS, ge=0, description="The risk above which you are warned."
    )
    notify: bool = Field(default=True, description="Whether warnings also appear on the desktop.")
    webhook: WebAddress | None = Field(
        default=None,
        repr=False,
        description="An address that warnings are also posted to. Whoever knows it can read them.",
    )


class DecoySettings(Section):
    feeds: tuple[WebAddress, ...] | None = Field(
        default=None,
        description="The RSS or Atom feeds that decoys come from. Left out, it is a secret share of a curated "
        "list. `[]` is the bundled starter pages, which are easy to spot.",
    )


class FindingSettings(Section):
    words: tuple[Word, ...] = Field(
        default=(), description="Your own watch-words. A bookmark that has one is a finding."
    )


class CategoriserSettings(Section):
    model_dir: UserPath | None = Field(
        default=None, description="A folder with the language model's files, to use instead of the download."
    )


class SiteSettings(Section):
    kind: str = Field(
        description="One of the [supported sites](sites.md). `site add` finds it from the address."
    )
    url: WebAddress = Field(description="The site's address, with any sub-path. A hosted site needs none.")
    handle: Annotated[str, AfterValidator(_handle)] | None = Field(
        default=None, description="Bluesky only: the account's handle, such as `alice.bsky.social`."
    )
    mode: Mode = Field(
        default="watch",
        description="`off` reads nothing. `watch` reads, warns and hides what you ask it to. `suggest` also "
        "proposes decoys, and `forge` posts them by itself.",
    )
    audience: Audience | None = Field(
        default=None,
        description="Whom you hide from: `public` is visitors, and `operator` is whoever runs the site. Left out, "
        "it is `public` on a self-hosted site and on Bluesky, and `operator` elsewhere. Decoys need it set.",
    )
    rate: float | Literal["auto"] = Field(
        default=0.1,
        description='The share of all tags that may be decoys, or `"auto"` for the fewest decoys that keep the '
        "risk within the threshold.",
    )
    max_rate: float = Field(default=0.3, ge=0, lt=1, description='The most that `rate = "auto"` may come to.')
    strategy: Strategy = Field(
        default="optimised",
        description="How decoys are spread over the categories. `optimised` fills those that you lack, `tmn` "
        "follows the news, and `uniform` spreads evenly. The last two can raise your risk.",
    )
    exclude: tuple[Annotated[str, AfterValidator(category_named)], ...] = Field(
        default=(), description="Categories that decoys never use."
    )
    population: str = Field(
        default="delicious",
        description="The crowd that you are compared with: `delicious`, `bibsonomy`, `lastfm` or `uniform`.",
    )
    daily_cap: int = Field(default=50, ge=0, description="The most decoys in any 24 hours.")
    keep_private: tuple[Annotated[str, AfterValidator(_topic_or_all)], ...] = Field(
        default=(),
        description="Topics whose new bookmarks are saved as private, or `all`. `health` also covers mental "
        "health, addiction and pregnancy.",
    )
    only_public: tuple[Word, ...] | None = Field(
        default=None,
        description="New saves with none of these tags are private, so `[]` makes them all private. "
        "Left out, there is no such rule.",
    )
    poll_minutes: float = Field(
        default=5,
        gt=0,
        description="How often a site with an API token is checked for changes. It may be a fraction. Left out, "
        "it is 15 seconds on a self-hosted site that keeps new saves private and has no gateway.",
    )
    gateway_port: int | None = Field(
        default=None,
        ge=1,
        le=65535,
        description="The port on 127.0.0.1 to which your web server forwards the site's requests.",
    )
    gateway_to: WebAddress | None = Field(
        default=None,
        description="Where the site itself listens, behind the gateway, such as `http://127.0.0.1:9090`.",
    )
    own: bool = Field(
        default=True,
        description="`false` marks someone else's site. What you see of its unfiltered listings joins the "
        "population of all your sites.",
    )
    ca_file: UserPath | None = Field(
        default=None,
        description="A PEM file with the CA of a home server. It is trusted for this site alone.",
    )
    token_file: UserPath | None = Field(
        default=None,
        description="A file that holds the site's API token, such as one of systemd's credentials.",
    )

    @model_validator(mode="before")
    @classmethod
    def _as_typed(cls, values: Any) -> Any:
        """Choices may be in any letter case, and a hosted site needs no URL."""
        if not isinstance(values, dict):
            return values
        typed = (key for key in _CHOICES if isinstance(values.get(key), str))
        values = values | {key: values[key].strip().lower() for key in typed}
        if isinstance(kind := values.get("kind"), str):
            try:
                usual = site_class(kind).default_url
            except TagveilError as error:
                raise ValueError(str(error)) from None
            return {"url": usual, **values} if usual else values
        return values

    @field_validator("rate", mode="before")
    @classmethod
    def _share_or_auto(cls, rate: object) -> object:
        if isinstance(rate, str) and rate.strip().lower() == "auto":
            return "auto"
        try:
            return _SHARE.validate_python(rate)
        except ValidationError:
            raise ValueError('must be at least 0 and below 1, such as 0.2, or "auto"') from None

    @field_validator("url")
    @classmethod
    def _bare_address(cls, url: str) -> str:
        return _bare(url)

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        try:
            bundled_profile(self.population)
        except TagveilError as error:
            raise ValueError(str(error)) from None
        if set(self.exclude) == set(CATEGORIES):
            raise ValueError("exclude lists every category, so no decoy could be made. Allow at least one")
        if not self.makes_decoys:
            return self
        if refusal := site_class(self.kind).refusal:
            raise ValueError(f'{refusal} Use mode "watch"')
        if not self.own:
            raise ValueError("decoys go only to your own account, and this site has own = false")
        if self.audience is None:
            raise ValueError(
                f'mode "{self.mode}" needs an audience, because other people may see the decoys. Choose '
                '"public" to hide from visitors or "operator" to hide from whoever runs the site (--audience)'
            )
        return self

    @field_validator("gateway_to")
    @classmethod
    def _plain_origin(cls, url: str | None) -> str | None:
        if url and not (url.startswith("http:") and _bare(url) == origin_of(url)):
            raise ValueError("must be an http:// address with no path, such as http://127.0.0.1:9090")
        return url and origin_of(url)

    @model_validator(mode="after")
    def _whole_gateway(self) -> Self:
        if (self.gateway_port is None) != (self.gateway_to is None):
            raise ValueError(
                "a gateway needs both gateway_port, which your web server forwards to, and gateway_to, where "
                "the site itself listens (--gateway-port, --gateway-to)"
            )
        if self.gateway_to and not (self.own and self.kind in GATEWAY_KINDS):
            raise ValueError("a gateway can stand only in front of your own Shaarli or linkding")
        return self

    @model_validator(mode="after")
    def _suits_its_kind(self) -> Self:
        if (self.kind == "bluesky") != (self.handle is not None):
            raise ValueError("a Bluesky site needs your handle (--handle), and no other kind takes one")
        if KINDS[self.kind].takes_down and (self.keep_private or self.only_public is not None):
            raise ValueError(
                "nothing on this site can be private, and Tagveil never takes a post down by itself. Leave out "
                "keep_private and only_public: it still warns you of each new finding"
            )
        if KINDS[self.kind].takes_down and not self.own:
            raise ValueError("Tagveil reads only an account that you can log in to. Leave out own = false")
        return self

    def module(self) -> "Site":
        site = site_class(self.kind)(self.url)
        site.handle = self.handle
        return site

    def watched_bases(self) -> "tuple[Base, ...]":
        """Where the user's own requests are read. Nowhere, for a kind that works by its token alone."""
        return self.module().bases if KINDS[self.kind].traffic else ()

    @property
    def lends_logins(self) -> bool:
        """Whether Tagveil may work under the login of a browser that passes through it."""
        return KINDS[self.kind].traffic is not None and self.gateway_port is None

    @property
    def takes_decoys(self) -> bool:
        return site_class(self.kind).refusal is None

    @property
    def makes_decoys(self) -> bool:
        return self.mode in ("suggest", "forge")

    @property
    def policy(self) -> Policy:
        """Under `auto`, this has only the ceiling. `Settings.policy` has the goal too."""
        rate = self.max_rate if self.rate == "auto" else self.rate
        usual: Audience = "operator" if site_class(self.kind).hosted else "public"
        return Policy(rate, self.audience or usual, self.strategy, self.exclude, self.daily_cap)


class Settings(Section):
    proxy: ProxySettings = ProxySettings()
    dashboard: DashboardSettings = DashboardSettings()
    risk: RiskSettings = RiskSettings()
    decoys: DecoySettings = DecoySettings()
    findings: FindingSettings = FindingSettings()
    categoriser: CategoriserSettings = CategoriserSettings()
    sites: dict[SiteName, SiteSettings] = {}

    @model_validator(mode="after")
    def _no_clashes(self) -> Self:
        first: dict[str, str] = {}
        for name, site in self.sites.items():
            if first.setdefault(site.url, name) != name:
                raise ValueError(f"the sites {first[site.url]} and {name} have the same url. Keep one")
            # Otherwise one site's token would be sent to the other.
            if first.setdefault(variable := variable_for(name), name) != name:
                raise ValueError(
                    f"the sites {first[variable]} and {name} would both read their token from {variable}. "
                    "Rename one"
                )
        return self

    @model_validator(mode="after")
    def _kept_apart(self) -> Self:
        ports = {"proxy.port": self.proxy.port, "dashboard.port": self.dashboard.port}
        ports |= {f"sites.{name}.gateway_port": site.gateway_port or 0 for name, site in self.sites.items()}
        ours: dict[int, str] = {}
        for key, port in ports.items():
            if port and ours.setdefault(port, key) != key:
                raise ValueError(f"{ours[port]} and {key} must differ")
        for name, site in self.sites.items():
            host, port = host_and_port(site.gateway_to or "")
            if site.gateway_to and port in ours and is_loopback(host):
                raise ValueError(
                    f"sites.{name}.gateway_to: that is Tagveil's own {ours[port]}. Give the address where "
                    "the site itself listens"
                )
            if origin_of(site.url) == origin_of(self.dashboard.url or ""):
                raise ValueError(
                    f"dashboard.url needs a host name of its own, or the pages of {name} could read its key"
                )
        return self

    def site(self, name: str) -> SiteSettings:
        if name not in self.sites:
            known = f"You have: {', '.join(self.sites)}." if self.sites else "You have none yet."
            raise TagveilError(f"There is no site called {name!r}. {known} Add one with `tagveil site add`.")
        return self.sites[name]

    def policy(self, name: str) -> Policy:
        site = self.site(name)
        return replace(site.policy, goal_bits=self.risk.threshold_bits if site.rate == "auto" else None)

    def hosts(self) -> set[str]:
        """Every HTTPS host of every site, switched on or not, so that switching needs no new CA."""
        return {
            base.host
            for site in self.sites.values()
            for base in site.watched_bases()
            if base.scheme == "https"
        }

    def ca_files(self) -> list[Path]:
        return list(filter(None, (self.proxy.ca_file, *(site.ca_file for site in self.sites.values()))))
