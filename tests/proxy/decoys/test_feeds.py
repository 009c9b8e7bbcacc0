from tests.support.front_server import FrontServer

ITEMS = {
    "Jazz piano for beginners": "jazz piano music",
    "Watercolour painting": "painting art design",
    "Python programming": "python programming software",
    "The Linux shell": "linux software programming",
    "Web design with CSS": "css webdesign design",
}


def feed(host="en.wikipedia.org"):
    items = "".join(
        f"<item><title>{title}</title><link>https://{host}/wiki/{title.replace(' ', '_')}</link>"
        + "".join(f"<category>{tag}</category>" for tag in tags.split())
        + "</item>"
        for title, tags in ITEMS.items()
    )
    return f'<rss version="2.0"><channel><title>News</title>{items}</channel></rss>'.encode()


def test_feeds_are_fetched_only_for_decoys_and_a_bad_one_is_named(scene):
    other_host = FrontServer(host="127.0.0.2")
    answers = {
        "/good": (200, [], feed()),
        "/moved": (301, [("Location", "/good")], b""),
        "/malformed": (200, [], b"\x00\xff<html><rss <item>"),
        "/away": (302, [("Location", other_host.url)], b""),
        "/dead?key=hidden": (500, [], b""),
    }
    with FrontServer() as server, other_host:
        server.interfere = lambda arrival, forward: answers[arrival.path]
        scene.proxy.configure("decoys", feeds=[server.url + path for path in answers])
        scene.save_many(8)
        scene.proxy.status()
        assert server.arrivals == []
        scene.forge(saves=0)
    [problem] = scene.proxy.api("GET", "/status")["problems"]
    assert "3 of 5 feeds" in problem
    assert "HTTP 302" in problem
    assert other_host.arrivals == []
    assert "hidden" not in problem
    offered = scene.proxy.engine.site("links").planner._controller._offered
    assert {page.post.title for page in offered if page.source == "feed"} == set(ITEMS)
