"""The gateway beside nginx alone and bare `mitmdump --mode reverse`, each behind the same nginx configuration.

Run as `python -m benchmarks.gateway`, and with `--soak` for memory and troublesome strangers.
"""

import http.client
import itertools
import socket
import statistics
import sys
import tempfile
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from functools import partial
from pathlib import Path
from types import SimpleNamespace
from urllib.parse import urlencode

import psutil

from benchmarks.rig import HEADERS, background
from proxy.gateway.web_servers import for_site
from tests.support.proxy_harness import ProxyProcess
from tests.support.shaarli_server import free_port, wait_until
from tests.support.web_servers import WebServer, listening

SIDES = ("nginx alone", "mitmdump", "Tagveil")
TITLES = {"ordinary": "A guide to the mountain stages, part", "sensitive": "Newly diagnosed with HIV, part"}
_numbers = itertools.count()


class Client:
    """One connection to nginx. Each method returns the seconds that its request took."""

    def __init__(self, port):
        self._connection = http.client.HTTPConnection("127.0.0.1", port)

    def _time(self, method, path, body, headers, status):
        began = time.perf_counter()
        self._connection.request(method, path, body, headers)
        response = self._connection.getresponse()
        while response.read(2**20):
            pass
        assert response.status == status, response.status
        return time.perf_counter() - began

    def visit(self, path="/"):
        return self._time("GET", path, None, {"Cookie": "shaarli=visitor"}, 200)

    def save(self, kind="ordinary"):
        time.sleep(0.1)  # for the work that the last save left behind
        number = next(_numbers)
        form = {"lf_url": f"https://example.org/{number}", "lf_title": f"{TITLES[kind]} {number}"}
        headers = HEADERS | {"Content-Type": "application/x-www-form-urlencoded"}
        return self._time("POST", "/admin/shaare", urlencode(form | {"lf_tags": "notes"}), headers, 302)


@contextmanager
def rig(prepare=None):
    """`prepare` may fill the home, given the proxy and the address of its site."""
    with ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        origin = stack.enter_context(background(sys.executable, "-m", "benchmarks.origin"))
        site_port = int(origin.stdout.readline().split()[0])
        site = f"http://127.0.0.1:{site_port}"
        inner = dict(zip(SIDES, (site_port, free_port(), free_port()), strict=True))
        public = {side: free_port() for side in SIDES}
        options = [
            "-q",
            "--mode",
            f"reverse:{site}@127.0.0.1:{inner['mitmdump']}",
            f"--set=confdir={folder}/mitm",
        ]
        stack.enter_context(background(Path(sys.executable).with_name("mitmdump"), *options))
        proxy = ProxyProcess(folder / "home")
        gateway = {"gateway_port": inner["Tagveil"], "gateway_to": site, "keep_private": ["health"]}
        proxy.configure(
            "sites", "links", kind="shaarli", url=f"http://127.0.0.1:{public['Tagveil']}", **gateway
        )
        if prepare:
            prepare(proxy, f"http://127.0.0.1:{public['Tagveil']}")
        stack.callback(proxy.stop)
        proxy.start()
        for side in SIDES:
            wait_until(lambda side=side: listening(inner[side]), 60)
            text = for_site("nginx", "links", "http://links.test", inner[side], site)
            stack.enter_context(WebServer("nginx", folder / side, public[side], text))
        yield SimpleNamespace(proxy=proxy, public=public, port=inner["Tagveil"])


def measure(rounds=10, prepare=None):
    """The median milliseconds of each kind of request, by side. The sides take turns."""
    cases = {
        "a visitor's page": (Client.visit, 100),
        "a judged save, ordinary": (Client.save, 6),
        "a judged save, sensitive": (lambda client: client.save("sensitive"), 6),
    }
    figures = {}
    with rig(prepare) as site:
        clients = {side: Client(port) for side, port in site.public.items()}
        clients["Tagveil"].save()  # loads the model
        for label, (request, count) in cases.items():
            times = {side: [] for side in SIDES}
            for turn in range(rounds):
                for side in SIDES if turn % 2 else reversed(SIDES):
                    times[side] += [request(clients[side]) for _ in range(count)]
                    site.proxy.status()  # so that our background work does not slow the next turn
            figures[label] = {side: 1000 * statistics.median(each) for side, each in times.items()}
        assert site.proxy.status()["hiding"]["caught"] >= rounds * 6
    return figures


@contextmanager
def slow_strangers(port, count=500):
    """They go straight to the gateway's port, as they would through a web server that buffers nothing."""
    starts = [
        b"GET / HT",
        b"POST /admin/shaare HTTP/1.1\r\nCookie: shaarli=x\r\nContent-Length: 999\r\n\r\na",
    ]
    with ExitStack() as stack:
        for start in itertools.islice(itertools.cycle(starts), count):
            stack.enter_context(socket.create_connection(("127.0.0.1", port))).sendall(start)
        time.sleep(2)
        yield


@contextmanager
def oversize_stranger(port, megabytes=300):
    """Saves of 300 MB, one after another, at up to 100 Mbit/s."""
    done = threading.Event()

    def send():
        while not done.is_set():
            with socket.create_connection(("127.0.0.1", port)) as stranger:
                head = b"POST /admin/shaare HTTP/1.1\r\nCookie: shaarli=x\r\nContent-Length: %d\r\n\r\n"
                stranger.sendall(head % (megabytes << 20))
                for _ in range(megabytes * 8):
                    stranger.sendall(bytes(2**17))
                    if done.wait(0.01):
                        return

    sender = threading.Thread(target=send)
    sender.start()
    try:
        yield
    finally:
        done.set()
        sender.join()


def _browse(visitor, pages):
    for _ in range(pages):
        visitor.visit(f"/?page={next(_numbers)}")


def soak(requests=100_000):
    with rig() as site:
        client, process = Client(site.public["Tagveil"]), psutil.Process(site.proxy.process.pid)

        def memory():
            return f"{process.memory_info().rss / 2**20:.1f} MB"

        def saves():
            return [client.save() for _ in range(10)]

        client.save()
        times = {"alone": [], "beside 500 slow strangers": [], "beside an oversize one": []}
        for _ in range(4):
            times["alone"] += saves()
            with slow_strangers(site.port):
                times["beside 500 slow strangers"] += saves()
            with oversize_stranger(site.port):
                times["beside an oversize one"] += saves()
        for label, each in times.items():
            print(f"the owner's save, {label}: {1000 * statistics.median(each):.1f} ms", flush=True)
        print(f"at first: {memory()}", flush=True)
        visitors = [Client(site.public["Tagveil"]) for _ in range(20)]
        with ThreadPoolExecutor(len(visitors)) as pool:
            for part in range(1, 6):
                list(pool.map(partial(_browse, pages=requests // 5 // len(visitors)), visitors))
                print(f"after {part * requests // 5:,} requests: {memory()}", flush=True)
        client = Client(site.public["Tagveil"])  # nginx has closed the idle one
        download, readings = threading.Thread(target=client.visit, args=("/download/1024",)), []
        download.start()
        while download.is_alive():
            readings.append(process.memory_info().rss / 2**20)
            time.sleep(0.05)
        print(f"during a download of 1 GB: at most {max(readings):.1f} MB")


def main():
    print(f"{'':26}" + "".join(f"{side:>13}" for side in SIDES))
    for label, figures in measure().items():
        print(f"{label:26}" + "".join(f"{figures[side]:10.2f} ms" for side in SIDES))


if __name__ == "__main__":
    soak() if "--soak" in sys.argv else main()
