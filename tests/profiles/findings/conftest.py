import pytest

from profiles.findings.detector import Detector
from profiles.meaning.embedder import Embedder


@pytest.fixture(scope="session")
def embed():
    return Embedder().embed


@pytest.fixture(scope="session")
def detector(embed):
    return Detector(embed)
