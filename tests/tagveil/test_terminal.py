import pytest

from tagveil.terminal import print_table


@pytest.mark.parametrize("count", [1, 600])
def test_a_table_of_any_length_lines_up_and_keeps_users_text_whole_and_inert(capsys, count):
    url = "https://example.org/" + "a" * 100
    print_table(["Title", "URL"], [["[b]A\x1b[2J\nB", url]] * count + [["日本語", "/b"]])
    first, *_, odd, wide = (line.rstrip() for line in capsys.readouterr().out.splitlines())
    assert [first, odd, wide] == ["Title           URL", f"[b]A\\x1b[2J B   {url}", "日本語          /b"]
