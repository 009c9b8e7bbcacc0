"""Tagveil and a site on loopback, and a client light enough not to hide their cost."""

import http.client
import itertools
import random
import ssl
import subprocess
import sys
import tempfile
import time
from contextlib import ExitStack, contextmanager
from pathlib import Path
from types import SimpleNamespace
from urllib.parse import urlencode

from profiles.categoriser.lexicon import lexicon
from tests.support.helpers import ROOT
from tests.support.proxy_harness import ProxyProcess

TAGVEIL = Path(sys.executable).with_name("tagveil")
TAGS = [tag for tag in lexicon() if tag.isalpha()]
HEADERS = {"Cookie": f"shaarli=session; shaarli_staySignedIn={'a' * 40}", "Accept": "text/html"}
_numbers, _rng = itertools.count(), random.Random(1)


def some_tags():
    return [TAGS[int(len(TAGS) ** _rng.random()) - 1] for _ in range(3)]  # a few are common, most are rare


def start_import(site, proxy, count):
    export = site.folder / f"{count}.csv"
    rows = (
        f'https://example.org/old/{number},Notes on {" and ".join(tags)},"{",".join(tags)}",{10**9 + number * 600}\n'
        for number, tags in enumerate(some_tags() for _ in range(count))
    )
    export.write_text("url,title,tags,created\n" + "".join(rows))
    return subprocess.Popen(
        [TAGVEIL, "--home", proxy.home.data, "import", "links", export], stdout=subprocess.DEVNULL
    )


@contextmanager
def background(*command):
    with subprocess.Popen(command, cwd=ROOT, stdout=subprocess.PIPE, text=True) as process:
        try:
            yield process
        finally:
            process.terminate()


@contextmanager
def rig():
    """`watched` and `other` are the ports of a watched site and of a host that is not ours."""
    with ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        origin = stack.enter_context(background(sys.executable, "-m", "benchmarks.origin", folder))
        watched, other = map(int, origin.stdout.readline().split())
        certificate = folder / "home-server.crt"

        def start(name="home"):
            proxy = ProxyProcess(folder / name)
            proxy.configure(
                "sites", "links", kind="shaarli", url=f"https://127.0.0.1:{watched}", ca_file=str(certificate)
            )
            stack.callback(proxy.stop)
            return proxy.start()

        yield SimpleNamespace(
            folder=folder, watched=watched, other=other, certificate=certificate, start=start
        )


class Client:
    """One kept-alive connection. Each method returns the seconds that its request took."""

    def __init__(self, proxy_port, site_port, ca_file):
        context = ssl.create_default_context(cafile=ca_file)
        self.connection = http.client.HTTPSConnection("127.0.0.1", proxy_port, context=context)
        self.connection.set_tunnel("127.0.0.1", site_port)

    def _time(self, method, path, body, headers, status):
        began = time.perf_counter()
        self.connection.request(method, path, body, headers)
        response = self.connection.getresponse()
        while response.read(2**20):
            pass
        assert response.status == status, response.status
        return time.perf_counter() - began

    def get(self, path="/"):
        return self._time("GET", path, None, HEADERS, 200)

    def save(self):
        form = {
            "lf_url": f"https://example.org/new/{next(_numbers)}",
            "lf_title": "A page",
            "lf_tags": " ".join(some_tags()),
        }
        headers = HEADERS | {"Content-Type": "application/x-www-form-urlencoded"}
        return self._time("POST", "/admin/shaare", urlencode(form).encode(), headers, 302)
