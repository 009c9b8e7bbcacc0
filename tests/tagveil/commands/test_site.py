"""`tagveil site`, as a user runs it."""

import json

from tests.support.helpers import tagveil
from tests.support.shaarli_server import free_port


def test_the_address_is_checked_and_errors_name_the_flag(proxy, shaarli):
    wrong = tagveil("site", "add", "links", "--url", shaarli.url, "--kind", "linkding")
    assert (wrong.returncode, "a Shaarli site" in wrong.stderr) == (1, True)
    added = tagveil(
        "site",
        "add",
        "links",
        "--url",
        f"{shaarli.url}/login",
        "--keep-private",
        "Health, job hunt",
        "--json",
    )
    site = json.loads(added.stdout)
    assert (site["kind"], site["url"], site["keep_private"]) == (
        "shaarli",
        shaarli.url,
        ["health", "job-hunt"],
    )
    assert "site token links" in added.stderr
    assert "--poll-minutes: " in tagveil("site", "set", "links", "--poll-minutes", "0").stderr

    down = f"http://127.0.0.1:{free_port()}"
    moved = tagveil("site", "set", "links", "--url", f"{down}/?", "--keep-private", "")
    assert "Warning: Tagveil cannot reach" in moved.stderr
    assert (proxy.status()["url"], proxy.status()["keep_private"]) == (down, [])
