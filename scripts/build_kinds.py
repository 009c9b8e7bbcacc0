"""Embed the phrases of profiles/data/matters/kinds.txt, so that a review need not start the model.

python scripts/build_kinds.py
"""

import numpy as np

from profiles.matters import gists, kinds
from profiles.meaning.embedder import Embedder


def main() -> None:
    vectors = Embedder().embed([phrase for line in kinds.phrases() for phrase in line])
    np.save(kinds.FILE, gists.steps_in([gists.packed(vector, ()) for vector in vectors]))
    print(f"Wrote {kinds.FILE} with {len(vectors)} phrases.")


if __name__ == "__main__":
    main()
