"""Opens message bodies, up to a limit."""

import io
import zlib

import brotli
from mitmproxy import http
from mitmproxy.net.encoding import zstd
from werkzeug.formparser import FormDataParser
from werkzeug.http import parse_options_header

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
    kind, options = parse_options_header(request.headers.get("content-type", ""))
    if kind.lower() != "multipart/form-data":
        return dict(request.urlencoded_form.items(multi=True))
    # mitmproxy's own multipart reader drops line breaks, which would change an imported file's notes.
    parser = FormDataParser(lambda *_, **__: io.BytesIO())  # or a large upload would go to a file
    _, fields, files = parser.parse(io.BytesIO(request.raw_content or b""), kind.lower(), None, options)
    uploads = {name: file.read().decode(errors="replace") for name, file in files.items(multi=True)}
    return dict(fields.items(multi=True)) | uploads
