"""Hiding 500 of 5,000 on the real Shaarli, and planning for 50,000. Run as `python -m benchmarks.hide_in_bulk`."""

import os
import tempfile
import time
from contextlib import ExitStack, contextmanager
from pathlib import Path

from benchmarks.rig import some_tags
from tests.support.helpers import tagveil
from tests.support.hiding import Hiding, import_history
from tests.support.proxy_harness import ProxyProcess
from tests.support.shaarli_server import ShaarliServer, ShaarliUser


@contextmanager
def timed(label):
    began, before = time.perf_counter(), os.times()
    yield
    cpu = sum(os.times()[2:4]) - sum(before[2:4])  # of commands that have ended
    print(
        f"{label:52} {time.perf_counter() - began:5.1f} s" + f", {cpu:.1f} s of CPU" * bool(cpu), flush=True
    )


def hide_and_undo(folder, proxy, stack):
    shaarli = ShaarliServer(folder / "shaarli")
    stack.callback(shaarli.stop)
    import_history(ShaarliUser(shaarli.url).log_in())
    proxy.add_site(kind="shaarli", url=shaarli.url)
    user = ShaarliUser(shaarli.url, **proxy.client_options()).log_in()
    proxy.sync()
    proxy.api("POST", "/sites/links/findings/scan")
    held, hiding = shaarli.bookmarks(), Hiding(proxy)
    chosen = held[::10][:500]
    with timed(f"hide 500 of {len(held):,}"):
        assert len(hiding.hide(urls=[each["url"] for each in chosen])["hidden"]) == 500
    with timed("unhide them"):
        assert len(hiding.unhide(all=True)["restored"]) == 500
    with timed("for scale: the same by Shaarli's switch, ids known"):
        user.set_visibility([each["id"] for each in chosen], public=False)


def plan(folder, proxy):
    rows = (
        f'<DT><A HREF="https://example.org/{number}" TAGS="{",".join(tags)}">Page</A>\n'
        for number in range(50_000)
        for tags in [["cycling", "tennis", "golf"] if number % 3 == 0 else some_tags()]
    )
    (folder / "large.html").write_text("<!DOCTYPE NETSCAPE-Bookmark-file-1>\n" + "".join(rows))
    proxy.configure(
        "sites", "large", kind="linkding", url="http://127.0.0.1:9", audience="public", mode="off"
    )
    assert tagveil("--home", proxy.home.data, "import", "large", folder / "large.html").returncode == 0
    with timed("tagveil hide --to-threshold --dry-run, 50,000"):
        result = tagveil("--home", proxy.home.data, "hide", "large", "--to-threshold", "--dry-run", "--json")
    with timed("for scale: a command that only starts Tagveil"):
        tagveil("--home", proxy.home.data, "hidden", "large")
    assert '"url"' in result.stdout, result.stderr


def main():
    with ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        proxy = ProxyProcess(folder / "home")
        stack.callback(proxy.stop)
        hide_and_undo(folder, proxy.start(), stack)
        proxy.stop()  # or it would be scanning the new bookmarks for findings meanwhile
        plan(folder, proxy)


if __name__ == "__main__":
    main()
