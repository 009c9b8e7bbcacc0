"""How few people use a tag, from the users of the Delicious (HetRec 2011) and BibSonomy data sets."""

import json
import math
import zlib
from functools import cache
from pathlib import Path

from profiles.spelling import compact

FILE = Path(__file__).parent / "data" / "rarity.json"
LEAST_USERS = 3  # a tag that fewer people use is left out of the table, and counts as one person's


def tag_code(tag: str) -> int:
    """A number that every spelling of a tag shares. The table holds these, and none of the data's words."""
    return zlib.crc32(compact(tag).encode(errors="replace"))


def share_of_users(tag: str) -> float:
    users, by_code = _table()
    return by_code.get(tag_code(tag), 1) / users


def rarity_bits(tag: str) -> float:
    """Each bit halves the crowd that a user of this tag hides in."""
    return -math.log2(share_of_users(tag))


@cache
def _table() -> tuple[int, dict[int, int]]:
    figures = json.loads(FILE.read_text(encoding="utf-8"))
    by_code = {code: int(users) for users, codes in figures["codes_by_users"].items() for code in codes}
    return figures["users"], by_code
