import numpy as np
import pytest

from profiles.categoriser.embedding import Embedder
from profiles.categoriser.model_process import ModelProcess
from profiles.errors import TagveilError
from tests.support.shaarli_server import wait_until


def test_the_child_gives_the_same_answers_ends_when_idle_and_is_replaced(monkeypatch):
    here, apart, texts = Embedder(), ModelProcess(), ["jazz", "café au lait"]
    assert apart.vocabulary() == here.vocabulary()
    apart._child.kill()
    with pytest.raises(TagveilError, match="model stopped"):
        apart.embed(texts)
    np.testing.assert_array_equal(apart.embed(texts), here.embed(texts))
    child = apart._child
    monkeypatch.setattr("profiles.categoriser.model_process.IDLE_SECONDS", 0.01)
    apart.embed(texts)
    wait_until(lambda: child.returncode == 0)
