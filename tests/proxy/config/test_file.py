import re
import shutil

import pytest

from profiles.errors import TagveilError
from proxy.config import file as config_file
from proxy.config.home import Home
from proxy.config.settings import Settings, SiteSettings
from tests.support.helpers import ROOT
from tests.support.shaarli_server import wait_until

SITE = '[sites.links]\nkind = "shaarli"\nurl = "https://links.example.org"\n'


def load(text):
    Home().config.write_bytes(text.encode())
    return config_file.load(Home())


def test_the_example_shows_every_setting_and_its_default():
    text = (ROOT / "config.example.toml").read_text()
    settings = load(text)
    assert settings.model_copy(update={"sites": {}}) == Settings()
    assert settings.sites["links"] == SiteSettings(kind="shaarli", url="https://links.example.org")
    sections = [field.annotation for name, field in Settings.model_fields.items() if name != "sites"]
    keys = {key for section in (*sections, SiteSettings) for key in section.model_fields}
    assert keys == set(re.findall(r"^(?:# )?(\w+) = ", text, re.MULTILINE))
    assert load(re.sub(r"(?m)^# (\w+ = )", r"\1", text)).sites["links"].audience == "public"


def test_a_file_saved_on_windows_reads_the_same():
    assert load("\ufeff" + SITE.replace("\n", "\r\n")) == load(SITE)


def test_choices_may_be_in_any_letter_case():
    assert load(SITE.replace("shaarli", "Shaarli") + 'mode = "Off "') == load(SITE + 'mode = "off"')


@pytest.mark.parametrize(
    ("text", "told"),
    [
        ("[proxy\n", "not valid TOML.*line 1"),
        ("[proxy]\nprot = 1", "proxy.prot: there is no such setting"),
        ("[proxy]\nport = 8081", "must differ"),
        ("[risk]\nthreshold_bits = nan", "risk.threshold_bits"),
        (SITE + "rate = 1", "sites.links.rate"),
        (SITE + 'mode = "forge"', "needs an audience"),
        (SITE + 'mode = "forge"\naudience = "public"\nown = false', "only to your own account"),
        (SITE + 'exclude = ["Helth"]', "'Helth' is not a category"),
        (SITE + 'population = "mars"', "delicious"),
        (SITE.replace("shaarli", "digg"), "Choose from: shaarli"),
        (SITE.replace("https://", ""), "must start with https://"),
        (SITE.replace("//", "//me:hidden@"), "no login"),
        (SITE + SITE.replace("sites.links", "sites.again"), "same url"),
        (SITE + SITE.replace("links", "Links", 1).replace("https", "http"), "TAGVEIL_TOKEN_LINKS"),
    ],
)
def test_a_bad_config_names_the_cause(text, told):
    with pytest.raises(TagveilError, match=told) as caught:
        load(text)
    assert "hidden" not in str(caught.value)


def test_an_edit_keeps_comments_and_a_bad_edit_keeps_everything():
    home = Home()
    shutil.copy(ROOT / "config.example.toml", home.config)
    before = home.config.read_text()
    with pytest.raises(TagveilError, match="Nothing was changed"):
        config_file.edit(home, ("sites", "links"), {"rate": 2})
    config_file.edit(home, ("sites", "links"), {"mode": "off"})
    assert home.config.read_text() == before.replace('mode = "watch"', 'mode = "off"')


def test_a_running_proxy_follows_the_file_and_outlives_a_bad_one(scene):
    scene.save_many(8)
    proxy, config = scene.proxy, scene.proxy.home.config
    good = config.read_text().replace(
        'kind = "shaarli"', 'kind = "shaarli"\nmode = "forge"\naudience = "public"'
    )
    config.write_text(good)
    wait_until(lambda: proxy.engine.site("links").live.settings.mode == "forge")  # with no call to prompt it
    config.write_text(good[: good.index("forge")])
    assert "not valid TOML" in proxy.api("GET", "/status")["problems"][0]
    with pytest.raises(Exception, match=r"paused until config\.toml"):
        proxy.send()
    scene.save_many(1, start=8)
    config.write_text(good)
    assert (proxy.api("GET", "/status")["problems"], proxy.status()["bookmarks"]) == ([], 9)
