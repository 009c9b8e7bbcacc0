"""Hypothesis strategies that damage a real message, or make one up."""

import json
import re
from functools import cache
from urllib.parse import quote

from hypothesis import strategies as st

PIECES = [
    *("\n", " ", '"', "'", "%", "&", ",", ";", ".", "/", "\\", "=", "0", "9", "-", "a", "[", "{", "<", "\x00", "é"),
    *("&a=1", "%E9", "&#x", "&amp;", "<!--", "<![CDATA[", "<a ", "<a>", "</a>", "<div>", "</div>", "<li><ul>"),
    *("<DT><A ", "<DL>", "<DD>", "<item>", "<template>", ' data-list="', '<!entity a "', '{"a":'),
    *("&aN=1", "; aN=1", " aN=1", ",aN", '"aN",', "<aN>"),  # N counts up
    'target="tag-cloud-container"><template>',
]  # fmt: skip
_PUMPED = 300_000  # bytes: nothing for a linear parser, and minutes for a quadratic one

_text = st.text(max_size=8) | st.sampled_from([*PIECES, "\ud83d", "https://example.org/", "9" * 5000])
_json = st.recursive(
    st.sampled_from([None, True, False, 0, -1, -99, 10**30, 1e308, float("nan"), [], {}]) | _text,
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(st.sampled_from(["$id", "_id", "id"]), inner),
    max_leaves=3,
)
_pieces = st.sampled_from(PIECES).map(str.encode)


@cache
def pumped(piece, size=_PUMPED):
    return b"".join(piece.replace(b"N", b"%d" % number) for number in range(size // len(piece)))


def _places(value):
    """Every container in some JSON, with each of its keys."""
    keys = value if isinstance(value, dict) else range(len(value)) if isinstance(value, list) else ()
    for key in keys:
        yield value, key
        yield from _places(value[key])


@st.composite
def _other_json(draw, body):
    root = [json.loads(body)]
    places = list(_places(root))
    holder, key = places[draw(st.integers(0, len(places) - 1))]
    if holder is not root and draw(st.integers(0, 4)) == 0:
        del holder[key]
    else:
        holder[key] = draw(_json)
    return json.dumps(root[0]).encode()


@st.composite
def _other_value(draw, body):
    """Changes one value of a form, a query or some markup."""
    values = [match.span() for match in re.finditer(rb'(?<==)[^&"\s]++|(?<==")[^"]++|(?<=>)[^<]++', body)]
    start, end = values[draw(st.integers(0, len(values) - 1))] if values else (0, len(body))
    return body[:start] + quote(draw(_text), errors="surrogatepass").encode() + body[end:]


@st.composite
def _spliced(draw, body):
    """Cuts at the edges of tags and fields, which also nests one element in another."""
    edges = [0, *(match.start() for match in re.finditer(rb'[<&",]', body)), len(body)]
    start, end, at = (edges[draw(st.integers(0, len(edges) - 1))] for _ in range(3))
    piece = draw(_pieces)
    added = draw(st.sampled_from([body[start:end], piece, pumped(piece), b""]))
    return body[:at] + added + body[draw(st.sampled_from([at, at, max(at, end), len(body)])) :]


def bodies(body):
    made_up = st.binary(max_size=20) | _json.map(lambda value: json.dumps(value).encode())
    changed = _other_json(body) if body[:1] in (b"{", b"[") else _other_value(body)
    return st.sampled_from([changed, changed, _spliced(body), _spliced(body), made_up]).flatmap(
        lambda each: each
    )


@st.composite
def _with_other_header(draw, message, names):
    name = draw(st.sampled_from(names))
    value = draw(bodies(message.headers.get(name, "").encode(errors="replace")))
    message.headers[name] = value.replace(b"\r", b"").replace(b"\n", b"")[:60_000]
    return message


@st.composite
def requests(draw, original):
    request = original.copy()
    match draw(st.sampled_from(["body", "body", "query", "path", "method", "header"])):
        case "body":
            request.raw_content = draw(bodies(request.raw_content))
        case "query":
            path, _, query = request.data.path.partition(b"?")
            request.data.path = path + b"?" + draw(bodies(query))[:60_000]
        case "path":
            request.data.path = b"/" + draw(bodies(request.data.path[1:]))[:60_000]
        case "method":
            request.method = draw(st.sampled_from(["GET", "POST", "PUT", "PATCH", "DELETE"]))
        case "header":
            return draw(_with_other_header(request, ["cookie", "authorization", "content-type"]))
    return request


@st.composite
def replies(draw, original):
    reply = original.copy()
    match draw(st.sampled_from(["body", "body", "body", "status", "header"])):
        case "body":
            reply.raw_content = draw(bodies(reply.raw_content))
        case "status":
            reply.status_code = draw(st.sampled_from([200, 201, 204, 302, 404, 422, 500]))
        case "header":
            limits = ("x-ratelimit-remaining", "x-ratelimit-reset")
            return draw(
                _with_other_header(reply, ["location", "content-type", "set-cookie", "date", *limits])
            )
    return reply
