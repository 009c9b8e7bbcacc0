import shutil

import pytest

from forgery import lists, safety
from forgery.compose import pool
from forgery.compose.pool import Meanings
from forgery.controller import Controller
from profiles.categoriser.categoriser import Categoriser


@pytest.fixture(scope="session")
def categorise():
    return Categoriser()


@pytest.fixture(scope="session")
def meanings(categorise):
    return Meanings(categorise.embed)


@pytest.fixture(scope="session")
def install(categorise, meanings):
    """Makes controllers that have the bundled lists alone, and share the work done on them."""
    return Controller(categorise=categorise, embed=meanings, secret=b"").with_secret


@pytest.fixture
def controller(install):
    return install(b"one")


@pytest.fixture
def bundled_lists(tmp_path, monkeypatch):
    """A copy of the lists for a test to damage."""
    caches = (lists.word_list, lists.starter_list, safety._lists, pool.starter_pages)
    monkeypatch.setattr(lists, "DATA", shutil.copytree(lists.DATA, tmp_path / "data"))
    for cache in caches:
        cache.cache_clear()
    yield lists.DATA
    for cache in caches:
        cache.cache_clear()
