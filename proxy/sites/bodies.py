"""Opens message bodies, up to a limit."""

import gzip
import io
import zlib
from collections.abc import Iterator

import brotli
from mitmproxy import http
from mitmproxy.net.encoding import zstd
from werkzeug.formparser import FormDataParser
from werkzeug.http import parse_options_header
from werkzeug.sansio import multipart

from profiles.exports.netscape import NetscapeReader
from profiles.posts import Post

PARSE_LIMIT = 16 * 2**20
UPLOAD_LIMIT = 256 * 2**20  # for an imported file, which is read in pieces
_PIECE = 2**16


class UnreadBodyError(Exception):
    """The body was too large or too damaged to read."""


def decoded[Message: (http.Request, http.Response)](message: Message, limit: int = PARSE_LIMIT) -> Message:
    """The message with a plain body. The original, which is the user's, is left as it is."""
    raw = message.raw_content
    if raw is None or len(raw) > limit:  # the first was streamed
        raise UnreadBodyError
    encoding = message.headers.get("content-encoding", "").lower()
    if encoding in ("", "identity"):
        return message
    try:
        content = _expand(raw, encoding, limit + 1) if raw else raw
    except (EOFError, gzip.BadGzipFile, zlib.error, brotli.error, zstd.ZstdError):
        raise UnreadBodyError from None
    if len(content) > limit:
        raise UnreadBodyError
    copy = message.copy()
    del copy.headers["content-encoding"]
    copy.content = content
    return copy


def _expand(raw: bytes, encoding: str, most: int) -> bytes:
    # mitmproxy's own decoders have no limit, and a few kilobytes can expand to gigabytes.
    if encoding in ("gzip", "zstd"):  # these can come in several members or frames
        with (gzip.open if encoding == "gzip" else zstd.open)(io.BytesIO(raw), "rb") as file:
            return bytes(file.read(most))
    if encoding == "deflate":
        inflater = zlib.decompressobj()
        content, whole = inflater.decompress(raw, most), inflater.eof and not inflater.unused_data
    elif encoding == "br":
        reader = brotli.Decompressor()
        content, whole = bytes(reader.process(raw, output_buffer_limit=most)), reader.is_finished()
    else:
        raise UnreadBodyError
    if not whole:
        raise UnreadBodyError
    return content


def form_fields(request: http.Request) -> dict[str, str]:
    """A form's fields, URL-encoded or multipart. Of two with one name, the last counts."""
    return dict(_form_pairs(request))


def form_values(request: http.Request, name: str) -> list[str]:
    return [value for each, value in _form_pairs(request) if each == name]


def _form_pairs(request: http.Request) -> list[tuple[str, str]]:
    kind, options = parse_options_header(request.headers.get("content-type", ""))
    if kind.lower() != "multipart/form-data":
        return list(request.urlencoded_form.items(multi=True))
    # mitmproxy's own multipart reader drops line breaks, which would change an imported file's notes.
    parser = FormDataParser(lambda *_, **__: io.BytesIO())  # or a large upload would go to a file
    _, fields, files = parser.parse(io.BytesIO(request.raw_content or b""), kind.lower(), None, options)
    uploads = {name: file.read().decode(errors="replace") for name, file in files.items(multi=True)}
    return [*fields.items(multi=True), *uploads.items()]


def uploaded_posts(request: http.Request, field: str) -> Iterator[Post]:
    """The entries of the Netscape file that a form uploads in `field`. The body is never copied whole."""
    limit = PARSE_LIMIT if "content-encoding" in request.headers else UPLOAD_LIMIT
    reader = NetscapeReader()
    for piece in _pieces(decoded(request, limit), field):
        yield from reader.feed(piece)
    yield from reader.close()


def _pieces(request: http.Request, field: str) -> Iterator[bytes]:
    _, options = parse_options_header(request.headers.get("content-type", ""))
    if "boundary" not in options:
        return
    decoder = multipart.MultipartDecoder(options["boundary"].encode())
    body, wanted = request.raw_content or b"", False
    for start in range(0, len(body), _PIECE):
        decoder.receive_data(body[start : start + _PIECE])
        # It searches all that it holds at every step, and holds a part's headers until they end.
        if len(decoder.buffer) > 2 * _PIECE:
            raise UnreadBodyError
        while not isinstance(event := decoder.next_event(), multipart.NeedData):
            if isinstance(event, multipart.Field | multipart.File):
                wanted = event.name == field
            elif isinstance(event, multipart.Data) and wanted:
                yield event.data
