"""The list of what a visitor sees."""

from urllib.parse import urlencode


def test_a_search_ignores_case_and_accents_and_has_no_wildcards(scene):
    saved = {"Un CAFÉ": "x", "Tagged": "Café", "Plain cafe": "x", "100% rye": 'say"so', "1000 ryes": "x"}
    for number, (title, tag) in enumerate(saved.items()):
        scene.user.save(f"https://example.org/{number}", tag, title)
    scene.proxy.sync()

    def found(search):
        page = scene.proxy.api("GET", f"/sites/links/visible?{urlencode({'search': search})}")
        return {each["title"] for each in page["bookmarks"]}

    assert found("cafe") == found("CAFÉ") == {"Un CAFÉ", "Tagged", "Plain cafe"}
    assert found("100% RYE") == found('y"s') == {"100% rye"}
    assert found("c_fe") == set()
