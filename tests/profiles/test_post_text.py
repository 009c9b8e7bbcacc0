from profiles import post_text


def test_each_part_and_each_link_stands_once():
    parts = ["CW: health", "", "See  https://a.example/x.\n\nMore", "CW: health"]
    links = ["https://a.example/x", "https://b.example/y", "https://b.example/y", "javascript:alert(1)"]
    text = post_text.compose(parts, links)
    assert text == "CW: health\nSee https://a.example/x.\nMore\nhttps://b.example/y"
    assert post_text.links_in(text) == ["https://a.example/x", "https://b.example/y"]


def test_a_title_is_one_piece():
    assert post_text.pieces("Dune. A review", 300) == ["Dune. A review"]
    assert post_text.pieces("https://a.example/x", 300) == []


def test_prose_is_read_a_sentence_at_a_time():
    text = "The garden is coming along. " * 5 + "My hearing is on Friday"
    assert post_text.pieces(text, 300)[-2:] == ["The garden is coming along.", "My hearing is on Friday"]


def test_no_word_of_a_long_post_is_left_out():
    text = "A day out. " * 40 + "word " * 100 + "and then the biopsy\nA waiting room https://a.example/x"
    pieces = post_text.pieces(text, 100)
    assert max(map(len, pieces)) <= 100
    assert " ".join(pieces).split() == text.split()[:-1]
