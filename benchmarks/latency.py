"""Median latency through Tagveil against bare mitmdump. Run as `python -m benchmarks.latency [--scanning]`."""

import statistics
import sys
import time
from contextlib import contextmanager, nullcontext
from pathlib import Path

import psutil

from benchmarks.rig import Client, background, rig, start_import
from tests.support.shaarli_server import free_port, wait_until
from tests.support.web_servers import listening

ROUNDS = 20


def spaced(request):
    """Time for the work that the last save left behind to be under way, or done."""
    time.sleep(0.06)
    return request()


@contextmanager
def frozen(proxy):
    """So that a scan does not slow mitmdump's turn."""
    process = psutil.Process(proxy.process.pid)
    family = [process, *process.children()]
    for each in family:
        each.suspend()
    yield
    for each in family:
        each.resume()


@contextmanager
def bare_mitmdump(site):
    """Its port, and the certificate to trust."""
    port, confdir = free_port(), site.folder / "mitmproxy"
    options = [f"confdir={confdir}", f"ssl_verify_upstream_trusted_ca={site.certificate}"]
    command = ["-q", "--listen-host", "127.0.0.1", "-p", str(port), "--ignore-hosts", f":{site.other}$"]
    with background(Path(sys.executable).with_name("mitmdump"), *command, *(f"--set={x}" for x in options)):
        wait_until(lambda: listening(port), 60)
        yield port, confdir / "mitmproxy-ca-cert.pem"


def measure(site, proxy, rounds=ROUNDS, scanning=False):
    """The median seconds of each kind of request, under mitmdump and under Tagveil."""
    figures = {}
    with bare_mitmdump(site) as bare:
        sides = [bare, (proxy.ports.proxy, proxy.home.ca_certificate)]
        watched = [Client(side, site.watched, ca) for side, ca in sides]
        tunnelled = [Client(side, site.other, site.certificate) for side, _ in sides]
        cases = [
            ("page of a watched site", watched, Client.get, 100),
            ("file of a watched site", watched, lambda client: client.get("/style.css"), 100),
            ("tunnelled host", tunnelled, Client.get, 200),
            ("save, 60 ms apart", watched, lambda client: spaced(client.save), 10),
            ("save, back to back", watched, Client.save, 50),
        ]
        for label, clients, request, count in cases:
            times = [[], []]
            for turn in range(rounds):
                for side in (0, 1) if turn % 2 else (1, 0):
                    with frozen(proxy) if scanning and not side else nullcontext():
                        times[side] += [request(clients[side]) for _ in range(count)]
                    proxy.status()  # so that our background work does not slow mitmdump's turn
            figures[label] = tuple(map(statistics.median, times))
    return figures


def main(scanning):
    with rig() as site:
        proxy, stored = site.start(), 100_000 * scanning
        if scanning:
            assert start_import(site, proxy, stored).wait() == 0
        print(f"{'':24} mitmdump  Tagveil  ratio")
        for label, (bare, ours) in measure(site, proxy, scanning=scanning).items():
            print(f"{label:24} {1000 * bare:5.2f} ms {1000 * ours:5.2f} ms  {ours / bare:5.2f}")
        status = proxy.status()
        assert status["bookmarks"] == stored + ROUNDS * 60
        if scanning:
            unread = status["findings"]["unscanned"]  # the run's own saves are among them
            assert 0 < unread < status["bookmarks"], "the scan must last the whole run"
            print(f"{unread:,} bookmarks were still to be read")


if __name__ == "__main__":
    main(scanning="--scanning" in sys.argv)
