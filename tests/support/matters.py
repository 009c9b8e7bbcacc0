"""A small account with two private matters in it, and the matters' part of the control API."""

from html import escape

from profiles.posts import Post

ASTHMA, YORK = "my asthma", "that I live in York"

_CLUES = {
    ASTHMA: [
        ("lungs.example/living-with-asthma", "Living with asthma as an adult"),
        ("forum.example/t/41", "Asthma attack at night, what do you do?"),
        ("clinic.example/pl/astma", "Astma oskrzelowa: objawy i leczenie"),
        ("pharmacy.example/p/9", "How to use your inhaler with a spacer"),
        ("lungs.example/peak-flow", "Keeping a peak flow diary"),
    ],
    YORK: [
        ("council.example/bins", "Bin collection days in York"),
        ("buses.example/route/6", "York bus timetable, route 6"),
        ("dentist.example/", "Dentists in York taking new patients"),
    ],
}
_ORDINARY = """Sourdough starter from scratch|Rust ownership explained
A history of the bicycle|Chess openings for beginners
Pruning apple trees in winter|How black holes evaporate|Jazz piano voicings|Repairing a leaking tap|CSS grid by example
The best films of the seventies|Knitting a raglan jumper|Mountain stages of the Tour
Thai green curry|Git rebase in depth
Birdwatching on the coast|Roman aqueducts and how they worked|Building a mechanical keyboard|A week in Lisbon
Watercolour skies, step by step|Postgres index types|Why cats purr|Sharpening a chisel|The rules of cricket
Brewing coffee with a moka pot|Photographing the Milky Way|Linear algebra done slowly|Restoring an old radio
Board games for two players|The making of a violin|Python packaging today|Growing tomatoes on a balcony
Origami cranes|Volcanoes of Iceland|Learning to juggle|Typography on the web|A guide to Baroque opera"""

CLUES = {words: [Post(f"https://{url}", title) for url, title in rows] for words, rows in _CLUES.items()}
ORDINARY = [
    Post(f"https://site{number % 9}.example/{number}", title)
    for number, title in enumerate(_ORDINARY.replace("\n", "|").split("|"))
]
POSTS = [*ORDINARY, *CLUES[ASTHMA], *CLUES[YORK]]


def clue_urls(words):
    return {post.url for post in CLUES[words]}


def export(posts=POSTS):
    rows = (
        f'<DT><A HREF="{x.url}" ADD_DATE="{1_600_000_000 + 90_000 * n}" PRIVATE="0">{escape(x.title)}</A>\n'
        for n, x in enumerate(posts)
    )
    return f"<!DOCTYPE NETSCAPE-Bookmark-file-1>\n<DL><p>\n{''.join(rows)}</DL><p>\n".encode()


def urls(cards):
    return [each["url"] for each in cards]


class Matter:
    def __init__(self, proxy, words, site="links"):
        self._proxy, self._site, self.words = proxy, f"/sites/{site}", words
        self.id = proxy.api("POST", "/matters", {"words": words})["id"]

    def answer(self, **answers):
        return self._proxy.api("POST", f"{self._site}/review/{self.id}?wait=true", answers)

    def review(self, rounds=1):
        state = self.answer()
        for _ in range(rounds):
            shown, clues = urls(state["next"]), clue_urls(self.words)
            about, unrelated = ([url for url in shown if (url in clues) == side] for side in (True, False))
            state = self.answer(about=about, unrelated=unrelated)
        return state

    def _change(self, preview, action, **choice):
        path, matters = f"{self._site}/hiding", {"matters": [self.id]}
        listed = self._proxy.api("POST", f"{path}/{preview}", matters | choice)
        return self._proxy.api("POST", f"{path}/{action}", matters | {"urls": urls(listed["bookmarks"])})

    def hide(self, **choice):
        return self._change("preview", "hide", **choice)

    def unhide(self):
        return self._change("unhide/preview", "unhide")
