"""A site that answers at once, so that benchmarks time the proxy and not PHP. Usage: origin.py [FOLDER].

With a folder for its certificate, it speaks HTTPS.
"""

import asyncio
import re
import sys
from pathlib import Path

from tests.support.front_server import make_certificate

PAGE = b"<html>" + b"x" * 2000 + b"</html>"
MEGABYTE = b"x" * 2**20


def reply(body, status="200 OK", extra=""):
    return (
        f"HTTP/1.1 {status}\r\nContent-Type: text/html\r\n{extra}Content-Length: {len(body)}\r\n\r\n".encode()
        + body
    )


async def answer(reader, writer):
    try:
        while True:
            head = await reader.readuntil(b"\r\n\r\n")
            if length := re.search(rb"content-length: (\d+)", head, re.IGNORECASE):
                for left in range(int(length[1]), 0, -len(MEGABYTE)):
                    await reader.readexactly(min(left, len(MEGABYTE)))
            if head.startswith(b"POST /admin/shaare"):
                writer.write(reply(b"", "302 Found", "Location: /#abcdef\r\n"))
            elif head.startswith(b"GET /admin/token"):
                writer.write(reply(b"a" * 40 if b"shaarli=session" in head else b'name="password"'))
            elif size := re.match(rb"GET /download/(\d+)", head):
                writer.write(
                    b"HTTP/1.1 200 OK\r\nContent-Length: %d\r\n\r\n" % (int(size[1]) * len(MEGABYTE))
                )
                for _ in range(int(size[1])):
                    writer.write(MEGABYTE)
                    await writer.drain()
            else:
                writer.write(reply(PAGE))
    except (asyncio.IncompleteReadError, OSError):
        writer.close()


async def main():
    tls = make_certificate(Path(sys.argv[1]))[1] if sys.argv[1:] else None
    servers = [await asyncio.start_server(answer, "127.0.0.1", 0, ssl=tls, backlog=1024) for _ in range(2)]
    print(*(server.sockets[0].getsockname()[1] for server in servers), flush=True)
    await asyncio.Event().wait()


if __name__ == "__main__":
    asyncio.run(main())
