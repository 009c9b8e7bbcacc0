"""An invented account with one private matter, for the review's tests and the README's picture."""

from html import escape

MATTER = "my diabetes"

# Each is (host, title, tags).
CLUES = [
    ("clinic.example", "Newly diagnosed with type 2 diabetes: the first month", "reference"),
    ("forum.example", "Metformin and an upset stomach: does it get better?", ""),
    ("pharmacy.example", "Glucose test strips, box of 50", "shopping"),
    ("clinic.example", "What your HbA1c result means", "reference"),
    ("kitchen.example", "Twelve breakfasts that will not spike your blood sugar", "recipes"),
    ("travel.example", "Taking insulin pens through airport security", "travel"),
]
EVERYDAY = [
    ("kitchen.example", "Sourdough for beginners", "baking recipes"),
    ("kitchen.example", "A weeknight lentil curry", "recipes"),
    ("kitchen.example", "How to season a cast-iron pan", "cooking"),
    ("kitchen.example", "Marmalade without the fuss", "recipes"),
    ("code.example", "A visual guide to CSS grid", "css design"),
    ("code.example", "Understanding Python's generators", "python"),
    ("code.example", "Rebasing without fear", "git"),
    ("code.example", "SQLite as an application file format", "database"),
    ("code.example", "Shell one-liners for log files", "linux"),
    ("code.example", "Type hints in a large code base", "python"),
    ("code.example", "How DNS resolvers cache", "networking"),
    ("code.example", "Writing a ray tracer in a weekend", "graphics programming"),
    ("garden.example", "Pruning apple trees in winter", "gardening"),
    ("garden.example", "Tomatoes on a north-facing balcony", "gardening"),
    ("garden.example", "Building a compost bin from pallets", "diy gardening"),
    ("travel.example", "Night trains across Europe", "travel"),
    ("travel.example", "Packing for a week in one small bag", "travel"),
    ("travel.example", "Lighthouses that you can sleep in", "travel"),
    ("wheels.example", "Indexing a rear derailleur", "cycling"),
    ("wheels.example", "Tubeless tyres, a year on", "cycling"),
    ("wheels.example", "What to eat on a long ride", "cycling"),
    ("culture.example", "The making of a stop-motion film", "film"),
    ("culture.example", "Fifty jazz records to start with", "music jazz"),
    ("culture.example", "Why old maps have sea monsters", "history maps"),
    ("culture.example", "A short history of the paperback", "books"),
    ("culture.example", "Learning watercolour by copying", "art"),
    ("science.example", "How octopuses change colour", "science"),
    ("science.example", "Photographing the rings of Saturn", "astronomy"),
    ("science.example", "Why bridges hum in the wind", "physics"),
    ("science.example", "What tree rings record", "science"),
    ("games.example", "Chess endgames that everyone should know", "chess"),
    ("games.example", "Board games for two players", "games"),
    ("home.example", "Fixing a dripping tap", "diy"),
    ("home.example", "Sharpening chisels by hand", "woodworking"),
]
_FIRST_SAVE, _BETWEEN_SAVES = 1_600_000_000, 43 * 86_400


def export():
    """As a browser's bookmark file, with the clues spread among the rest."""
    rows = list(EVERYDAY)
    for place, clue in enumerate(CLUES):
        rows.insert(6 * place + 4, clue)
    links = (
        f'<DT><A HREF="https://{host}/{number}" ADD_DATE="{_FIRST_SAVE + number * _BETWEEN_SAVES}" '
        f'PRIVATE="0" TAGS="{",".join(tags.split())}">{escape(title, quote=False)}</A>\n'
        for number, (host, title, tags) in enumerate(rows)
    )
    return f"<!DOCTYPE NETSCAPE-Bookmark-file-1>\n<DL><p>\n{''.join(links)}</DL><p>\n".encode()
