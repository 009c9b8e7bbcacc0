import shutil

import pytest

from forgery import lists, safety
from forgery.controller import Controller
from forgery.supply.meanings import Meanings
from forgery.supply.screen import starter_pages
from profiles.categoriser.categoriser import Categoriser


@pytest.fixture(scope="session")
def categorise():
    return Categoriser()


@pytest.fixture(scope="session")
def meanings(categorise):
    return Meanings(categorise.embed)


@pytest.fixture(scope="session")
def install(categorise, meanings):
    """Makes controllers that have the starter list alone, and share the work done on it."""
    controller = Controller(categorise=categorise, embed=meanings, secret=b"")
    controller.offer(starter_pages())
    return controller.with_secret


@pytest.fixture
def controller(install):
    return install(b"one")


@pytest.fixture
def bundled_lists(tmp_path, monkeypatch):
    """A copy of the lists for a test to damage."""
    caches = (
        lists.word_list,
        lists.translations,
        lists.starter_list,
        safety._lists,
        lists.subjects,
        lists.category_of,
        starter_pages,
    )
    monkeypatch.setattr(lists, "DATA", shutil.copytree(lists.DATA, tmp_path / "data"))
    for cache in caches:
        cache.cache_clear()
    yield lists.DATA
    for cache in caches:
        cache.cache_clear()
