"""A rule for new saves that is not in force must say so everywhere."""

import json
import time

import pytest

from tests.support.helpers import tagveil
from tests.support.shaarli_server import API_SECRET, wait_until


def warnings(proxy):
    return [each for each in proxy.alerts if "going unchecked" in each]


def test_after_a_restart_with_no_login_saves_are_unchecked_since_the_stop(scene):
    proxy = scene.proxy
    proxy.set_site(keep_private=["all"])
    assert proxy.status()["unchecked"] is None
    before = time.time()
    proxy.stop()
    after = time.time()
    stopped = json.loads(tagveil("status", "--json").stdout)["sites"]["links"]["unchecked"]
    assert (stopped["cause"], before <= stopped["since"] <= after) == ("stopped", True)

    status = proxy.start().status()
    assert (status["unchecked"]["cause"], status["unchecked"]["since"]) == ("no_login", stopped["since"])
    assert status["problems"][0] == status["unchecked"]["text"]
    wait_until(lambda: warnings(proxy))
    assert "Not in force now" in tagveil("status").stdout

    scene.user.http.get("/")
    wait_until(lambda: proxy.status()["unchecked"] is None)
    assert len(warnings(proxy)) == 1


@pytest.mark.parametrize(("rule", "expected"), [({"only_public": ["python"]}, True), ({}, False)])
def test_a_revoked_token_leaves_saves_unchecked_only_where_a_rule_expects_checks(
    proxy, shaarli, rule, expected
):
    proxy.add_site(kind="shaarli", url=shaarli.url, poll_minutes=0.005, **rule)
    proxy.api("PUT", "/sites/links/token", {"token": API_SECRET})
    wait_until(lambda: proxy.status()["synced_at"])
    assert (proxy.status()["unchecked"], warnings(proxy)) == (None, [])
    config = shaarli.datastore.with_name("config.json.php")
    config.write_text(config.read_text().replace(API_SECRET, "another"))
    wait_until(lambda: not proxy.status()["connected"])
    assert bool(proxy.status()["unchecked"]) == expected
    if expected:
        wait_until(lambda: any("API token" in each for each in warnings(proxy)))
