import pytest

from profiles.categoriser.embedding import Embedder
from profiles.findings.detector import Detector


@pytest.fixture(scope="session")
def embed():
    return Embedder().embed


@pytest.fixture(scope="session")
def detector(embed):
    return Detector(embed)
