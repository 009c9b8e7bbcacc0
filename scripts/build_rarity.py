"""Count how many people use each tag, and write profiles/data/rarity.json.

Usage: python scripts/build_rarity.py DATA/folksonomies/delicious.tsv DATA/folksonomies/bibsonomy.tsv
"""

import argparse
import json
from collections import Counter
from pathlib import Path

from lab.folksonomy import load_folksonomy
from profiles.rarity import FILE, LEAST_USERS, tag_code


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, nargs="+")
    histories = [posts for path in parser.parse_args().data for posts in load_folksonomy(path).posts.values()]
    vocabularies = ({tag for post in posts for tag in post.tags} for posts in histories)
    users_by_code = Counter(code for tags in vocabularies for code in set(map(tag_code, tags)))
    del users_by_code[tag_code("")]  # tags of punctuation or emoji have nothing else in common
    codes_by_users: dict[int, list[int]] = {}
    for code, users in sorted(users_by_code.items()):
        if users >= LEAST_USERS:
            codes_by_users.setdefault(users, []).append(code)
    figures = {"users": len(histories), "codes_by_users": codes_by_users}
    FILE.write_text(json.dumps(figures, sort_keys=True, separators=(",", ":")) + "\n", encoding="utf-8")
    print(f"{sum(map(len, codes_by_users.values())):,} tags of {len(histories):,} users")


if __name__ == "__main__":
    main()
