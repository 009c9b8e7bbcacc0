"""Opens message bodies, up to a limit."""

import email
import email.policy
import zlib

import brotli
from mitmproxy import http
from mitmproxy.net.encoding import zstd

PARSE_LIMIT = 16 * 2**20


class UnreadBodyError(Exception):
    """The body was too large or too damaged to read."""


def decoded[Message: (http.Request, http.Response)](message: Message, limit: int = PARSE_LIMIT) -> Message:
    """The message with a plain body. The original, which is the user's, is left as it is."""
    raw = message.raw_content
    if raw is None:  # it was streamed
        raise UnreadBodyError
    encoding = message.headers.get("content-encoding", "").lower()
    if encoding in ("", "identity"):
        return message
    try:
        content = _expand(raw, encoding, limit + 1) if raw else raw
    except (zlib.error, brotli.error, zstd.ZstdError):
        raise UnreadBodyError from None
    if len(content) > limit:
        raise UnreadBodyError
    copy = message.copy()
    del copy.headers["content-encoding"]
    copy.content = content
    return copy


def _expand(raw: bytes, encoding: str, most: int) -> bytes:
    # mitmproxy's own decoders have no limit, and a few kilobytes can expand to gigabytes.
    if encoding in ("gzip", "deflate"):
        return zlib.decompressobj(zlib.MAX_WBITS | 32).decompress(raw, most)
    if encoding == "br":
        return bytes(brotli.Decompressor().process(raw, output_buffer_limit=most))
    if encoding == "zstd":
        return zstd.ZstdDecompressor().decompress(raw, most)
    raise UnreadBodyError


def form_fields(request: http.Request) -> dict[str, str]:
    """A form's fields, URL-encoded or multipart. Of two with one name, the last counts."""
    kind = request.headers.get("content-type", "")
    if not kind.lower().startswith("multipart/form-data"):
        return dict(request.urlencoded_form.items(multi=True))
    # mitmproxy's own multipart reader drops line breaks, which would change an imported file's notes.
    whole = f"Content-Type: {kind}\r\n\r\n".encode(errors="replace") + (request.raw_content or b"")
    return {
        str(part.get_param("name", header="content-disposition")): value.decode(errors="replace")
        for part in email.message_from_bytes(whole, policy=email.policy.HTTP).iter_parts()
        if isinstance(value := part.get_payload(decode=True), bytes)
    }
