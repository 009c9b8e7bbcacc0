"""The main job, with the real commands and the real Shaarli, judged from Shaarli's own data."""

import json

import pytest

from forgery.strategies import plan
from profiles.categoriser.categoriser import Categoriser
from profiles.population import bundled_profile
from profiles.posts import Post
from profiles.risk import risk_bits
from profiles.user import count_categories, count_tags
from tests.support.front_server import FrontServer, make_certificate
from tests.support.helpers import tagveil
from tests.support.shaarli_scene import narrow_tags
from tests.support.shaarli_server import ShaarliUser

RATE = 0.2


def counts(bookmarks):
    return count_categories(
        count_tags(Post("", tags=tuple(each["tags"])) for each in bookmarks), Categoriser()
    )


def succeed(*arguments):
    result = tagveil(*arguments)
    assert result.returncode == 0, result.stderr
    return result


@pytest.mark.parametrize("scheme", ["http", "https"])
def test_save_warn_forge_and_purge(scheme, shaarli, proxy_process, tmp_path):
    certificate, tls = make_certificate(tmp_path)
    with FrontServer(shaarli.port, tls, "127.0.0.2") as front:
        url = front.url if scheme == "https" else shaarli.url
        proxy = proxy_process.start()
        succeed("site", "add", "links", "--kind", "shaarli", "--url", url, "--ca-file", certificate)
        user = ShaarliUser(url, **proxy.client_options()).log_in()
        for number in range(60):
            user.save(f"https://example.org/{number}", narrow_tags(number), f"Race <{number}>", notes="é & ü")
        real = shaarli.bookmarks()
        assert len(real) == 60

        before = json.loads(succeed("status", "--json").stdout)["sites"]["links"]
        assert (before["real_tags"], before["decoy_tags"]) == (150, 0)
        assert "Sports" in before["warning"]
        assert proxy.output.read_text().count("stand out") == 1

        told = succeed(
            "site", "set", "links", "--mode", "Forge", "--audience", "public", "--rate", f"{RATE:.0%}"
        ).stderr
        assert "Decoys will be public" in told
        succeed("decoys", "send", "links")

        everything = shaarli.bookmarks()
        decoys = [each for each in everything if each not in real]
        assert [each for each in everything if each in real] == real
        assert not any(each["private"] for each in decoys)
        profile, added, population = counts(real), counts(decoys), bundled_profile("delicious")
        owed = profile.sum() * RATE / (1 - RATE)
        assert 0 <= owed - added.sum() <= 3  # the user's longest post
        actual, apparent = risk_bits(profile, population), risk_bits(profile + added, population)
        achieved = (actual - apparent) / (actual - plan(profile, population, RATE).risk_bits)
        print(
            f"{added.sum():.0f} of {owed} tags owed; {actual:.2f} to {apparent:.2f} bits; {achieved:.0%} of the best"
        )
        assert achieved >= 0.75
        after = proxy.status()
        assert after["decoy_tags"] == added.sum()
        assert after["apparent_risk_bits"] == pytest.approx(apparent)
        assert after["problems"] == []
        listed = json.loads(succeed("decoys", "list", "links", "--json").stdout)
        assert {each["url"] for each in listed} == {each["url"] for each in decoys}

        assert tagveil("decoys", "purge", "links").returncode == 1  # nobody said yes
        assert shaarli.bookmarks() == everything
        succeed("decoys", "purge", "links", "--yes")
        assert shaarli.bookmarks() == real
        assert (proxy.status()["mode"], proxy.status()["decoy_tags"]) == ("watch", 0)
