"""Where the categoriser's head is kept, and what its columns mean."""

from pathlib import Path

from profiles.categories import CATEGORIES

FILE = Path(__file__).parents[1] / "data" / "head.npz"
LABELS = (*CATEGORIES, None)
