"""Hiding as a cure for the risk that visitors see."""

import pytest

from tests.support.hiding import Hiding

VARIED = "music business programming games fitness cooking news travel dictionary physics shopping history"


def load(scene, tag_lists):
    rows = (
        f'<DT><A HREF="https://example.org/{number}" ADD_DATE="{1_600_000_000 + number}" TAGS="{tags}">Page</A>'
        for number, tags in enumerate(tag_lists)
    )
    scene.user.import_file("\n".join(["<!DOCTYPE NETSCAPE-Bookmark-file-1>", *rows]).encode())
    scene.proxy.set_site(audience="public")
    scene.proxy.sync()


def test_the_plan_brings_the_real_risk_under_and_the_curves_agree(scene):
    load(scene, VARIED.split() * 3 + ["programming,linux,music"] * 12 + ["cycling,tennis,golf"] * 30)
    hiding, before = Hiding(scene.proxy), scene.proxy.status()
    assert "tagveil hide links --to-threshold" in before["warning"]
    curves, preview = hiding.call("curves", rate=0.2), hiding.preview(to_threshold=True)
    assert curves["recommended"] == "hiding"
    assert (
        curves["now_bits"] == pytest.approx(before["actual_risk_bits"]) == curves["points"][0]["hiding_bits"]
    )
    assert curves["decoys_bits"] == pytest.approx(curves["points"][0]["both_bits"])
    assert all(each["both_bits"] < each["hiding_bits"] for each in curves["points"])
    assert curves["cure"]["hidden"] == len(preview["bookmarks"]) < 30
    assert {each["why"] for each in preview["bookmarks"]} == {"it adds to Sports"}

    hiding.hide(to_threshold=True)
    after = scene.proxy.status()
    assert after["actual_risk_bits"] == pytest.approx(preview["risk"]["after_bits"])
    assert (after["warning"], after["collecting"]) == (None, False)
    assert hiding.preview(to_threshold=True)["bookmarks"] == []
    assert hiding.call("curves", rate=0.2)["cure"]["hidden"] == 0


def test_where_hiding_is_no_cure_nothing_is_chosen(scene):
    load(scene, ["cycling,tennis,golf"] * 30)
    hiding = Hiding(scene.proxy)
    preview = hiding.preview(to_threshold=True)
    assert preview["bookmarks"] == []
    assert "No choice of bookmarks" in preview["notices"][0]
    assert hiding.call("curves")["cure"] is None
