"""The manual is true to the product: its commands run, its links lead somewhere, and its reference is current."""

import os
import re
import shlex

import pytest
from typer.testing import CliRunner

from profiles.posts import Post
from proxy.gateway.web_servers import for_site
from scripts import build_reference
from tagveil.cli import build_app
from tests.support.front_server import make_certificate
from tests.support.helpers import ROOT
from tests.support.matters import ORDINARY, export
from tests.support.shaarli_server import API_SECRET, ShaarliUser, free_port, wait_until
from tests.support.web_servers import WebServer

PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted((ROOT / "docs").rglob("*.md"))]
GUIDE = [ROOT / "README.md", *sorted((ROOT / "docs" / "guide").glob("*.md"))]
# These stay open until the user ends them, so each has a test that runs it as a process.
LASTING = {
    "run": "tests/proxy/test_end_to_end.py",
    "demo": "tests/tagveil/test_installed.py",
    "browser": "tests/browser/test_browser_command.py",
}
HISTORY = [
    *ORDINARY,
    Post("https://example.org/page", "Living with type 1 diabetes"),
    Post("https://forum.example.org/t/1", "Job interview questions"),
    Post("https://buses.example/6", "Leeds bus timetable"),
]


def commands_in(page):
    blocks = re.findall(r"```sh\n(.*?)```", page.read_text(), re.DOTALL)
    lines = (shlex.split(line, comments=True) for block in blocks for line in block.splitlines())
    return [words[1:] for words in lines if words[:1] == ["tagveil"]]


def run(arguments):
    typed = API_SECRET if arguments[:2] == ["site", "token"] else "y"
    result = CliRunner().invoke(build_app(), arguments, input=f"{typed}\n" * 3, catch_exceptions=False)
    assert result.exit_code == 0, f"tagveil {shlex.join(arguments)}\n{result.output}"


@pytest.fixture
def examples(proxy, shaarli, tmp_path, monkeypatch):
    """What the manual's examples stand for: a real Shaarli behind a real nginx, and a few files."""
    owner = ShaarliUser(shaarli.url).log_in()
    owner.import_file(export(HISTORY))
    owner.save("https://example.org/snakes", "python")
    (tmp_path / "bookmarks.html").write_bytes(export(HISTORY))
    for program in ("systemctl", "loginctl"):
        (tmp_path / program).write_text("#!/bin/sh\n")
        (tmp_path / program).chmod(0o755)
    monkeypatch.setenv("PATH", f"{tmp_path}{os.pathsep}{os.environ['PATH']}")
    monkeypatch.setenv("XDG_CONFIG_HOME", str(tmp_path))
    monkeypatch.chdir(tmp_path)
    port, gateway_port = free_port(), free_port()
    url = f"http://127.0.0.1:{port}"
    with WebServer(
        "nginx", tmp_path / "nginx", port, for_site("nginx", "links", url, gateway_port, shaarli.url)
    ):
        yield {
            "https://links.example.org": url,
            "8082": str(gateway_port),
            "http://127.0.0.1:9090": shaarli.url,
            "~/home-ca.pem": str(make_certificate(tmp_path)[0]),
            "~/tagveil-extension": str(tmp_path / "extension"),
        }


def what_the_page_takes_for_granted(page):
    hidden = [["hide", "links", "--topic", "health"]]
    return {"undo-and-uninstall": hidden, "keep-new-saves-private": hidden}.get(page.stem, [])


@pytest.mark.parametrize("page", GUIDE, ids=lambda page: page.stem)
def test_every_command_of_the_guide_runs_in_the_order_shown(page, proxy, examples):
    shown = commands_in(page)
    assert shown
    if page.stem == "cover-your-phone":
        proxy.configure("dashboard", url="https://tagveil.example.org")
    connecting = [["site", "add", "links", "--url", "https://links.example.org"], ["site", "token", "links"]]
    earlier = [] if connecting[0] in shown else [*connecting, *what_the_page_takes_for_granted(page)]
    for arguments in [*earlier, *shown]:
        if arguments[0] in LASTING:
            assert (len(arguments), (ROOT / LASTING[arguments[0]]).exists()) == (1, True)
            continue
        run([examples.get(word, word) for word in arguments])
        if arguments[:2] == ["site", "token"]:
            wait_until(lambda: proxy.status()["synced_at"])


@pytest.mark.parametrize("name", build_reference.PAGES)
def test_the_generated_reference_is_current(name):
    written = (build_reference.FOLDER / name).read_text()
    assert written == build_reference.PAGES[name](), "Run scripts/build_reference.py."


def anchors(page):
    headings = re.findall(r"^#+ (.*)", page.read_text(), re.MULTILINE)
    return {re.sub(r"[^\w\- ]", "", heading.lower()).replace(" ", "-") for heading in headings}


def test_every_link_leads_to_a_page_and_a_heading():
    broken = []
    for page in PAGES:
        for link in re.findall(r"\]\((?!https?:)([^)\s]+)\)", page.read_text()):
            path, _, anchor = link.partition("#")
            target = page.parent / path if path else page
            if not target.exists() or (anchor and anchor not in anchors(target)):
                broken.append(f"{page.relative_to(ROOT)}: {link}")
    assert broken == []


def test_every_page_that_the_code_names_exists():
    packages = ("tagveil", "proxy", "forgery", "profiles", "lab", "extension", "scripts", "benchmarks")
    files = [path for name in packages for kind in ("*.py", "*.js") for path in (ROOT / name).rglob(kind)]
    texts = [path.read_text() for path in (*files, ROOT / "config.example.toml")]
    named = {page for text in texts for page in re.findall(r"\bdocs/[\w/-]+\.md", text)}
    assert named
    assert [page for page in named if not (ROOT / page).exists()] == []
