from collections import Counter

from profiles.categories import CATEGORIES
from profiles.categoriser.head import LABELS
from profiles.categoriser.lexicon import entries_within, find_entry, lexicon, lexicon_file
from profiles.posts import tag_key
from profiles.spelling import compact


def test_it_covers_every_category():
    sizes = Counter(lexicon().values())
    assert sum(sizes[category] for category in CATEGORIES) >= 3000
    assert min(sizes[category] for category in CATEGORIES) >= 100


def test_entries_are_keys_and_none_hides_another():
    tags = [tag for label in LABELS for tag in lexicon_file(label).read_text(encoding="utf-8").split()]
    assert [tag for tag in tags if tag != tag_key(tag)] == []
    assert [form for form, count in Counter(map(compact, tags)).items() if count > 1] == []


def test_an_entry_wins_over_its_singular():
    assert find_entry(["windows"]) == "windows"
    assert find_entry(["spread", "sheets"]) == "spreadsheet"
    assert find_entry(["zzz"]) is None


def test_the_longest_entry_in_a_phrase_wins():
    assert list(entries_within(["zzz", "heavy", "metal", "bands"])) == ["heavy-metal", "bands"]
