import numpy as np
import pytest

from profiles.meaning.embedder import Embedder


@pytest.fixture(scope="module")
def embed():
    return Embedder().embed


def test_a_vector_does_not_depend_on_its_batch_or_its_thread(embed):
    texts = [
        "a much longer line about growing tomatoes",
        "",
        "\udcff",
        "word " * 100_000,
        *"abcdefghijklmnop",
    ]
    together = embed(texts)
    assert together.dtype == np.float32
    np.testing.assert_allclose(np.linalg.norm(together, axis=1), 1, atol=1e-5)
    np.testing.assert_allclose(together, np.vstack([embed([text]) for text in texts]), atol=1e-6)
    assert embed([]).shape == (0, 384)


def test_translations_are_close_and_other_subjects_are_not(embed):
    english, *others, tennis = embed(
        ["I bake bread", "Я пеку хлеб", "パンを焼きます", "Piekę chleb", "I play tennis"]
    )
    assert min(others @ english) > 0.8
    assert english @ tennis < 0.5
