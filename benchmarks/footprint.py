"""Start-up, memory, idling and large accounts. Run as `python -m benchmarks.footprint [PART...]`."""

import os
import statistics
import subprocess
import sys
import threading
import time

import psutil

from benchmarks.rig import TAGVEIL, Client, background, rig, start_import
from profiles.meaning.process import IDLE_SECONDS
from tests.support.shaarli_server import free_port
from tests.support.web_servers import listening


def megabytes(proxy):
    process = psutil.Process(proxy.process.pid)
    return sum(each.memory_info().rss for each in (process, *process.children())) / 1e6


def cpu_seconds(proxy):
    return sum(psutil.Process(proxy.process.pid).cpu_times()[:2])


def connect(site, proxy):
    return Client(proxy.ports.proxy, site.watched, proxy.home.ca_certificate)


def median_seconds(action, count):
    def timed():
        began = time.perf_counter()
        action()
        return time.perf_counter() - began

    return statistics.median(timed() for _ in range(count))


def start(site):
    proxy = site.start()
    proxy.stop()

    def until_listening(port, *command):
        times = []
        for _ in range(5):
            began = time.perf_counter()
            with background(*command):
                while not listening(port):
                    time.sleep(0.01)
                times.append(time.perf_counter() - began)
        return statistics.median(times)

    port = free_port()
    options = ("-q", "--listen-host", "127.0.0.1", "-p", str(port), f"--set=confdir={site.folder}")
    bare = until_listening(port, TAGVEIL.with_name("mitmdump"), *options)
    ours = until_listening(proxy.ports.proxy, TAGVEIL, "--home", proxy.home.data, "run")
    print(f"listening after {ours:.2f} s, {ours / bare:.1f} times mitmdump's {bare:.2f} s")
    seconds = median_seconds(lambda: subprocess.run([TAGVEIL, "--help"], capture_output=True, check=True), 9)
    print(f"--help takes {seconds:.2f} s")


def rest(site):
    proxy = site.start().restart()  # the first start also builds the database
    client = connect(site, proxy)
    for _ in range(100):
        client.save()
    proxy.api("POST", "/sites/links/findings/scan")
    time.sleep(IDLE_SECONDS + 2)
    watching = megabytes(proxy)
    proxy.set_site(mode="suggest", audience="public")
    assert proxy.decoys("suggested")
    busy = megabytes(proxy)
    time.sleep(IDLE_SECONDS + 5)
    before = cpu_seconds(proxy)
    time.sleep(20)
    print(
        f"at rest: {watching:.0f} MB watching, {megabytes(proxy):.0f} MB making decoys; {busy:.0f} MB at work"
    )
    print(f"idle for 20 s: {cpu_seconds(proxy) - before:.2f} s of CPU")


def download(site):
    proxy = site.start()
    client = connect(site, proxy)
    client.get("/download/1")
    before = peak = megabytes(proxy)
    transfer = threading.Thread(target=client.get, args=["/download/500"])
    transfer.start()
    while transfer.is_alive():
        peak = max(peak, megabytes(proxy))
        time.sleep(0.02)
    print(f"a 500 MB download adds {peak - before:.1f} MB")


def growth(site):
    proxy, sizes = site.start(), []
    for thousand in range(105):
        client = connect(site, proxy)
        for number in range(1000):
            client.save() if number % 100 == 0 else client.get("/" if number % 2 else "/style.css")
        client.connection.close()
        if thousand in (4, 54, 104):
            sizes.append(f"{megabytes(proxy):.1f}")
    print(f"after warming up, then 50,000 and 100,000 more requests: {', '.join(sizes)} MB")


def large(site):
    proxies = [site.start("small"), site.start("large")]
    clients = [connect(site, proxy) for proxy in proxies]
    assert start_import(site, proxies[0], 10_000).wait() == 0
    importing, began, times = start_import(site, proxies[1], 100_000), time.perf_counter(), []
    while importing.poll() is None:
        times += [clients[1].get(), clients[1].save()] if len(times) % 50 == 0 else [clients[1].get()]
        time.sleep(0.01)
    p99 = 1000 * statistics.quantiles(times, n=100)[-1]
    print(
        f"while 100,000 import ({time.perf_counter() - began:.0f} s): p99 {p99:.1f} ms over {len(times)} requests"
    )
    assert proxies[1].status()["bookmarks"] > 100_000
    costs = {"a save, until status shows it": ([], []), "status": ([], [])}
    for _ in range(10):
        for side, (proxy, client) in enumerate(zip(proxies, clients, strict=True)):
            saving, asking = (each[side] for each in costs.values())
            saving.append(
                median_seconds(lambda proxy=proxy, client=client: (client.save(), proxy.status()), 9)
            )
            asking.append(median_seconds(proxy.status, 9))
    for label, sides in costs.items():
        small, big = (1000 * statistics.median(each) for each in sides)
        print(
            f"{label}: {small:.1f} ms with 10,000 stored, {big:.1f} ms with 100,000, ratio {big / small:.2f}"
        )


if __name__ == "__main__":
    print(f"load {os.getloadavg()[0]:.1f}")
    for part in (start, rest, download, large, growth):
        if part.__name__ in sys.argv[1:] or not sys.argv[1:]:
            with rig() as stage:
                part(stage)
