"""Each feature through each door. A function yields rows of (what, our figure, the floor's name, its figure).

Figures are seconds, unless `what` ends in "MB".
"""

import json
import resource
import sqlite3
import statistics
import subprocess
import sys
import tempfile
import time
from contextlib import closing

from benchmarks import gateway, latency
from benchmarks.footprint import median_seconds, megabytes
from benchmarks.rig import TAGVEIL
from benchmarks.screens import screen_seconds
from profiles.exports import read_export
from profiles.meaning.embedder import Embedder
from profiles.meaning.process import IDLE_SECONDS
from proxy.live import reviews

MATTER = "my migraines"
_PARSE_ONLY = (
    "import html.parser, sys; html.parser.HTMLParser().feed(open(sys.argv[1], encoding='utf-8').read())"
)
_SAMPLE = 500


def run(*command):
    subprocess.run(list(map(str, command)), capture_output=True, check=True, stdin=subprocess.DEVNULL)


def seconds(*command, times=3):
    return median_seconds(lambda: run(*command), times)


def cpu_seconds(*command):
    def once():
        before = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
        run(*command)
        return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - before

    return statistics.median(once() for _ in range(5))


def model_alone(export):
    """What the bare model would take over every title, going by a sample."""
    titles, embedder = [post.title for post in read_export(export).posts], Embedder()
    embedder.embed(["A first title, which loads the model"])
    return median_seconds(lambda: embedder.embed(titles[:_SAMPLE]), 1) * len(titles) / _SAMPLE


def first_reading(proxy, export):
    parse = seconds(sys.executable, "-c", _PARSE_ONLY, export, times=1)
    floor, began = model_alone(export), time.perf_counter()
    run(TAGVEIL, "--home", proxy.home.data, "import", "links", export)
    yield "`import`", time.perf_counter() - began, "`html.parser`", parse
    began = time.perf_counter()
    proxy.api("POST", "/sites/links/findings/scan", timeout=None)
    yield "The model's first reading", time.perf_counter() - began, "the bare model", floor


def report(export):
    floor = model_alone(export)
    with tempfile.TemporaryDirectory() as home:
        command, began = [TAGVEIL, "--home", home, "report", export], time.perf_counter()
        with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT) as process:
            process.stdout.readline()
            first = time.perf_counter() - began
            process.stdout.read()
        assert process.returncode == 0
    whole = time.perf_counter() - began
    parse = seconds(sys.executable, "-c", _PARSE_ONLY, export, times=1)
    yield "`report`, first findings", first, "`html.parser`", parse
    yield "`report`, whole", whole, "the bare model", floor


def commands(proxy):
    tagveil, python = (TAGVEIL, "--home", proxy.home.data), (sys.executable, "-c", "pass")
    yield "`status`, CPU", cpu_seconds(*tagveil, "status"), "starting Python", cpu_seconds(*python)
    floor = seconds(*tagveil, "matter", "list")
    for label, arguments in {
        "findings": ["findings", "links"],
        "review": ["review", "links", "--matter", MATTER, "--json"],
        "hide --matter --dry-run": ["hide", "links", "--matter", MATTER, "--dry-run"],
        "hide --search --dry-run": ["hide", "links", "--search", "python", "--dry-run"],
        "hide --to-threshold --dry-run": ["hide", "links", "--to-threshold", "--dry-run"],
    }.items():
        yield f"`{label}`", seconds(*tagveil, *arguments), "`matter list`", floor


def api(proxy):
    def timed(method, path, body=None):
        return median_seconds(lambda: proxy.api(method, f"/sites/links{path}", body), 3)

    floor, matter = (
        ("an empty call", timed("GET", "/activity")),
        proxy.api("POST", "/matters", {"words": MATTER}),
    )
    state, rounds = proxy.api("GET", f"/sites/links/review/{matter['id']}?wait=true"), []
    for _ in range(5):
        urls, began = [each["url"] for each in state["next"]], time.perf_counter()
        state = proxy.api(
            "POST", f"/sites/links/review/{matter['id']}", {"about": urls[:2], "unrelated": urls[2:]}
        )
        rounds.append(time.perf_counter() - began)
    yield "Status", timed("GET", ""), *floor
    yield "A round of review", statistics.median(rounds), *floor
    yield "The margin", timed("POST", "/margin", {"matters": [matter["id"]], "limit": 100}), *floor
    yield "A search of what visitors see", timed("GET", "/visible?search=python"), *floor
    yield "A preview of hiding a topic", timed("POST", "/hiding/preview", {"topics": ["health"]}), *floor
    forging = {"mode": "forge", "audience": "public", "rate": 0.02}
    yield "A preview of decoys", timed("POST", "/preview", forging), *floor


def dashboard(proxy):
    screens = screen_seconds(proxy, rounds=3)
    floor = screens.pop("settings")
    for name, taken in screens.items():
        yield f"The {name} screen", taken, "the settings screen", floor


def memory(proxy, left_alone_at):
    at_rest = left_alone_at + max(IDLE_SECONDS, reviews.IDLE_SECONDS) + 5
    time.sleep(max(0, at_rest - time.monotonic()))
    yield "At rest, MB", megabytes(proxy), None, None


def through_proxy(site, proxy):
    for label, (bare, ours) in latency.measure(site, proxy, rounds=10).items():
        yield label.capitalize(), ours, "`mitmdump`", bare


def through_gateway(database):
    """On a copy of an account that has been read already."""

    def prepare(proxy, url):
        proxy.home.create()
        with (
            closing(sqlite3.connect(database)) as source,
            closing(sqlite3.connect(proxy.home.database)) as copy,
        ):
            source.backup(copy)
            with copy:
                copy.execute(
                    "UPDATE facts SET value = ? WHERE name = 'address'", [json.dumps(["shaarli", url])]
                )
        proxy.home.database.chmod(0o600)

    for label, figures in gateway.measure(rounds=4, prepare=prepare).items():
        yield label.capitalize(), figures["Tagveil"] / 1000, "`mitmdump`", figures["mitmdump"] / 1000
