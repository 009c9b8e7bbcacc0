"""Reads a bookmark's address: its words, and any secret that it holds."""

import ipaddress
import re
from dataclasses import dataclass
from urllib.parse import unquote, unquote_plus

LONGEST_ADDRESS = 4000  # characters; the rest is not read

# Unlike `urlsplit`, this takes any text, and a bookmark's address can be any text.
_PARTS = re.compile(
    r"(?:[a-z][a-z0-9+.-]*://(?:(?P<login>[^/?#]*)@)?(?P<host>\[[^\]/]*\]|[^/?#:]*)(?::\d*)?)?"
    r"(?P<path>[^?#]*)(?P<rest>.*)",
    re.IGNORECASE | re.DOTALL,
)
_FIELD = re.compile(r"[?&#;]([\w.-]{1,40})=([^&#;]*)")
_SEARCH_FIELDS = frozenset({"q", "query", "search", "search_query", "term", "keywords", "title", "k"})
_PASSWORD_FIELD = re.compile(r"(?:\w*[_-])?(?:password|passwd|passcode|pwd|pass|secret)", re.IGNORECASE)
_TOKEN_FIELD = re.compile(
    r"(?:[\w-]*[_-])?(?:(?:access|auth|api|private|refresh|id|session|reset|login|feed)?token"
    r"|(?:api|access|auth|secret|private|rl)?key|auth|jwt|credential|j?session(?:_?id)?|phpsessid)",
    re.IGNORECASE,
)
# A publisher's marks on a link that it wants passed on. They open nothing of the user's.
_SHARING_FIELD = re.compile(r"utm_|guce_|referrer_|sharing_|mkt_|page_?token|next|pwapi_", re.IGNORECASE)
_TOKEN = re.compile(r"(?=.*\d)(?=.*[a-z])[\w%+/=.:~-]{8,}|[a-z]{24,}", re.IGNORECASE)
_SIGNATURE = re.compile(r"[?&-](?:sig|signature)=[^&]{16}", re.IGNORECASE)
_EXPIRY = re.compile(r"[?&-](?:expires|se)=", re.IGNORECASE)
_KNOWN_TOKEN = re.compile(
    r"\b(?:gh[pousr]_[A-Za-z0-9]{30,}|glpat-[\w-]{20,}|xox[abprs]-[\w-]{20,}|AKIA[A-Z0-9]{16}"
    r"|hooks\.slack\.com/services/\w+/\w+/\w+|discord(?:app)?\.com/api/webhooks/\d+/[\w-]+"
    r"|api\.telegram\.org/bot\d+:|/(?:reset[_-]?password|password[_/-]?reset|magic[_-]?link)/[\w=-]{16,})"
)
# What stands before a random code that opens something of the user's. A code alone may name a video or a commit.
_OPENS = {
    re.compile(rf"(?<![a-z])(?:{cues})s?(?![a-z])", re.IGNORECASE): why
    for cues, why in {
        "reset|recover|verify|verification|confirm|confirmation|activate|activation|magic|login|signin"
        "|invite|invitation|join|unsubscribe|optout|preferences|webhook|hook": "holds a token or key",
        "feed|rss|atom|ical|ics|webcal|calendar|private|secret": "may open a private feed or calendar",
        "invoice|order|receipt|booking|reservation|checkout|payment": "may open an order or an invoice",
        "share|shared|sharing|pad|edit": "may open a private document or meeting",
    }.items()
}
_CODE = re.compile(
    r"[A-Za-z0-9]{15,}|[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}|(?<![\w-])[\w-]{20,}", re.ASCII
)
_PUBLIC_CODES = re.compile(r"(?:^|\.)(?:youtube|facebook|instagram|spotify|reddit|github)\.com$")
_NEXTCLOUD_SHARE = re.compile(r"(?:/[\w.]+){0,2}/s/([A-Za-z0-9]{15}|[A-Za-z0-9]{32})(?:/|$)")
_KEY_IN_FRAGMENT = re.compile(r"#([\w-]{32,})$")
_EMAIL = re.compile(r"[\w.+-]{1,64}@[\w-]+(?:\.[\w-]+)+")
_EMAIL_FIELD = re.compile(
    r"(?:\w*[_-])?(?:e?-?mail(?:_?address)?|e|user(?:name)?|login|recipient)", re.IGNORECASE
)
_DOCUMENT = re.compile(
    r"docs\.google\.com/(?:a/[^/]+/)?(?:document|spreadsheets)/(?:u/\d/)?d/(?!e/)[\w-]{10,}(?![\w-]|/pub)"
    r"|drive\.google\.com/(?:file/d/|drive/(?:u/\d/)?folders/|open\?)|calendar\.google\.com/.*/private-"
    r"|photos\.app\.goo\.gl/.|photos\.google\.com/share/|dropbox\.com/(?:s|sh|scl)/|paper\.dropbox\.com/doc/"
    r"|1drv\.ms/.|onedrive\.live\.com/.*(?:resid|authkey)=|[\w-]+\.sharepoint\.com/(?::\w:|personal|sites)/"
    r"|icloud\.com/(?:iclouddrive|sharedalbum|notes|pages|numbers)/.|(?:[\w-]+\.)*box\.com/s/"
    r"|mega\.nz/(?:file/|folder/|#)|we\.tl/.|wetransfer\.com/downloads/|notion\.so/.*[0-9a-f]{32}"
    r"|(?:[\w-]+\.)?zoom\.us/(?:j|rec)/|meet\.google\.com/\w{3}-|chat\.whatsapp\.com/.|cryptpad\.fr/.*#/"
    r"|[^/]+/index\.php/s/\w{15}",
    re.IGNORECASE,
)
_HOME_ENDINGS = (
    *(".local", ".lan", ".home", ".home.arpa", ".internal", ".intranet", ".corp", ".localdomain"),
    *(".fritz.box", ".ts.net", ".duckdns.org", ".synology.me", ".quickconnect.to", ".myfritz.net"),
    *(".myqnapcloud.com", ".ui.nabu.casa", ".freeboxos.fr"),
)


@dataclass(frozen=True, slots=True)
class Address:
    text: str
    login: str
    host: str
    path: str
    rest: str  # the query and the fragment

    @classmethod
    def of(cls, url: str) -> "Address":
        text = url[:LONGEST_ADDRESS].strip()
        parts = _PARTS.match(text)
        assert parts
        host = (parts["host"] or "").lower().rstrip(".").removeprefix("www.")
        return cls(text, parts["login"] or "", host, parts["path"], parts["rest"])

    def segments(self) -> list[str]:
        """The parts of the path, and what was searched for. A script or other data has none."""
        if not self.host:
            return []
        searches = [unquote_plus(text) for name, text in _FIELD.findall(self.rest) if name in _SEARCH_FIELDS]
        return [*filter(None, unquote(self.path.partition(";")[0]).split("/")), *searches]

    def secret(self) -> str | None:
        """What the address gives away, in words that do not repeat it."""
        if not self.host:
            return None
        if self.login:
            return "its address holds a login"
        for name, value in _FIELD.findall(self.path + self.rest):
            if _PASSWORD_FIELD.fullmatch(name) and len(value) > 3 and value not in ("true", "false"):
                return "its address holds a password"
            if _TOKEN_FIELD.fullmatch(name) and _TOKEN.fullmatch(value) and not _SHARING_FIELD.match(name):
                return "its address holds a token or key"
            if _EMAIL_FIELD.fullmatch(name) and _EMAIL.fullmatch(unquote(value)):
                return "its address holds an e-mail address"
        # A signature grants access only where it can run out. Others mark a link as the publisher's own.
        signed = _SIGNATURE.search(self.rest) and _EXPIRY.search(self.rest)
        if signed or _KNOWN_TOKEN.search(self.text):
            return "its address holds a token or key"
        if _DOCUMENT.match(self.host + self.path + self.rest):
            return "its address may open a private document or meeting"
        if opens := self._opens():
            return f"its address {opens}"
        # A Shaarli note's address is the site's own, which its visitors know.
        if self._at_home() and "/shaare/" not in self.path:
            return "its address names a machine on a home or office network"
        return None

    def _opens(self) -> str | None:
        """Known by its shape, on any host: a random code after a word that says what it is for."""
        if _PUBLIC_CODES.search(self.host):
            return None
        for shape in (_NEXTCLOUD_SHARE.match(self.path), _KEY_IN_FRAGMENT.search(self.rest)):
            if shape and _is_random(shape[1]) and not shape[1].islower():
                return "may open a private document or meeting"
        # A headline, such as "how-to-reset-a-password", may hold any word, so only short parts count.
        cues = ["webcal"] if self.text.lower().startswith("webcal") else []
        fragment = self.rest.partition("#")[2]
        parts = [*self.path.split("/"), *(fragment.split("/") if fragment.startswith("/") else ())]
        values = [value for name, value in _FIELD.findall(self.rest) if not _SHARING_FIELD.match(name)]
        for number, part in enumerate([*parts, *values]):
            if len(re.findall("(?<![a-z0-9])[a-z]{2,}[-_]", part.lower())) > 1:
                continue
            if code := next((each for each in _CODE.finditer(part) if _is_random(each[0])), None):
                before = " ".join([*cues, part[: code.start()]])
                if why := next((why for cue, why in _OPENS.items() if cue.search(before)), None):
                    return why
            elif part and number < len(parts):
                cues = [*cues[-2:], part]
        return None

    def _at_home(self) -> bool:
        try:
            number = ipaddress.ip_address(self.host.strip("[]"))
        except ValueError:
            bare = "." not in self.host and self.host != "localhost" and self.text.lower().startswith("http")
            return bare or f".{self.host}".endswith(_HOME_ENDINGS)
        return not (number.is_global or number.is_loopback or number.is_unspecified)


def _is_random(code: str) -> bool:
    """Letters, capitals and digits take turns more often in a random code than in any name."""
    if re.fullmatch("[0-9a-f-]+", code):
        return len(code) >= 24 and not code.replace("-", "").isdigit()
    runs = re.findall("[A-Z]?[a-z]+|[A-Z]+|[0-9]+", code)
    return len(runs) >= 0.38 * len(code)


def without_secret(url: str) -> str:
    """The address as it may be shown or passed on: only its host, if it holds a secret."""
    address = Address.of(url)
    return f"{address.text.partition(':')[0]}://{address.host}/…" if address.secret() else url
