"""Works out bookmarks' ids from the feed, which takes one request under any theme.

The export has no ids, and the list has 20 to a page. But a permalink is a CRC of the bookmark's date and id,
so an id that fits is that bookmark's, even where an earlier one had the same number.
"""

import base64
import zlib
from collections import Counter
from collections.abc import Sequence
from datetime import datetime

from proxy.sites.shaarli.feed import Entry

# PHP's crc32 hash takes the bits of each byte in the other order from zlib's.
_MIRRORED = bytes(int(f"{byte:08b}"[::-1], 2) for byte in range(256))


def _crc(text: str) -> int:
    return zlib.crc32(text.encode().translate(_MIRRORED))


def ids(entries: Sequence[Entry]) -> dict[str, str]:
    """By permalink. There is none where the date has been changed, or an old Shaarli made the permalink."""
    below = 3 * len(entries) + 1000  # deleted bookmarks leave gaps
    numbers = {(len(id), _crc(id)): id for id in map(str, range(below))}
    found = {}
    for entry in (each for each in entries if len(each.hash) == 6):
        crc = int.from_bytes(base64.urlsafe_b64decode(f"{entry.hash}==").translate(_MIRRORED))
        date = f"{datetime.fromisoformat(entry.published):%Y%m%d_%H%M%S}"
        for length in range(1, len(str(below)) + 1):
            blank = "\0" * length  # a CRC is linear, so the date's share of it can be taken out
            if id := numbers.get((length, crc ^ _crc(date + blank) ^ _crc(blank))):
                found[entry.hash] = id
    uses = Counter(found.values())  # an id that fits two permalinks fits one of them by chance
    return {permalink: id for permalink, id in found.items() if uses[id] == 1}
