import numpy as np
import psutil
import pytest

from profiles.errors import TagveilError
from profiles.meaning.embedder import Embedder
from profiles.meaning.process import ModelProcess
from tests.support.shaarli_server import wait_until


def test_the_child_gives_the_same_answers_ends_when_idle_and_is_replaced(monkeypatch):
    here, apart, texts = Embedder(), ModelProcess(), ["jazz", "café au lait"]
    here.files.prepare()
    apart.embed([f"Chapter {number} of a long story about {'many things ' * number}" for number in range(40)])
    assert psutil.Process(apart._child.pid).memory_info().rss < 200e6
    apart._child.kill()
    with pytest.raises(TagveilError, match="model stopped"):
        apart.embed(texts)
    np.testing.assert_array_equal(apart.embed(texts), here.embed(texts))
    child = apart._child
    monkeypatch.setattr("profiles.meaning.process.IDLE_SECONDS", 0.01)
    asked = []
    apart.kept_by.append(lambda: asked.append(True) or True)
    apart.embed(texts)
    wait_until(lambda: len(asked) > 2)
    assert child.returncode is None
    apart.kept_by.clear()
    wait_until(lambda: child.returncode == 0)
