import pytest

from profiles.findings.detector import Detector
from profiles.matters.reading import read_items
from profiles.meaning.embedder import Embedder
from tests.support.matters import POSTS


@pytest.fixture(scope="session")
def embed():
    return Embedder().embed


@pytest.fixture(scope="session")
def read(embed):
    return lambda *posts: read_items(posts, embed, Detector(embed))


@pytest.fixture(scope="session")
def items(read):
    return read(*POSTS)
