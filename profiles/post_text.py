"""A post on Mastodon or Bluesky has no title, so all that it says stands in `Post.title`, a part to a line."""

import re
import textwrap
from collections.abc import Callable, Iterable

LONGEST = 20_000  # characters; Mastodon allows 500, with 1,500 more for each image, and some servers more

_LONGEST_TITLE = (
    120  # characters. A longer line is taken for prose, where one telling sentence is easily drowned
)

_LINK = re.compile(r"https?://[^\s<>\"]*[^\s<>\".,;:!?)]", re.IGNORECASE)
_SENTENCE_END = re.compile(r"\n|(?<=[.!?])\s+|(?<=[\u3002\uff01\uff1f])")


def compose(parts: Iterable[str], links: Iterable[str] = ()) -> str:
    """The parts, and then each link that they do not already spell out."""
    lines = [" ".join(line.split()) for part in parts for line in part.splitlines()]
    text = "\n".join(dict.fromkeys(filter(None, lines)))
    spelt_out = set(links_in(text))
    others = (link for link in dict.fromkeys(links) if link not in spelt_out and _LINK.match(link))
    return "\n".join([text, *others]).strip()


def links_in(text: str) -> list[str]:
    return list(dict.fromkeys(_LINK.findall(text)))


def without_links(text: str) -> str:
    """A link is read as an address. Its words may be a secret, which no finding may quote."""
    return _LINK.sub("", text).strip()


def with_links_as(text: str, shown: Callable[[str], str]) -> str:
    return _LINK.sub(lambda link: shown(link[0]), text)


def pieces(text: str, longest: int) -> list[str]:
    """The words in pieces that the model can read whole. A title stays one piece, and prose gives sentences."""
    found: list[str] = []
    for line in filter(None, map(str.strip, without_links(text[:LONGEST]).splitlines())):
        if len(line) <= min(longest, _LONGEST_TITLE):
            found.append(line)
        else:
            found += [
                part for sentence in _SENTENCE_END.split(line) for part in textwrap.wrap(sentence, longest)
            ]
    return found
