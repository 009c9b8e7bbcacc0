"""Write the list of common English words, profiles/data/words.txt, from Reddit's titles.

python scripts/build_words.py DATA
"""

import argparse
import textwrap
from collections import Counter
from pathlib import Path

from findings_data import reddit_titles

from profiles.spelling import words_of
from profiles.vocabulary import FILE

LEAST_TITLES = 4


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("data", type=Path)
    data = parser.parse_args().data
    uses = Counter(
        word
        for title in reddit_titles(data)
        for word in dict.fromkeys(words_of(title))
        if len(word) > 2 and word.isascii() and word.isalpha()
    )
    words = [word for word, count in uses.most_common() if count >= LEAST_TITLES]
    FILE.write_text(textwrap.fill(" ".join(words), 120) + "\n", encoding="utf-8")
    print(f"Wrote {len(words):,} words to {FILE}.")


if __name__ == "__main__":
    main()
