from profiles.rarity import rarity_bits, share_of_users


def test_common_tags_are_worth_fewer_bits():
    assert 0 < rarity_bits("design") < rarity_bits("haskell") < rarity_bits("zqxjk-quilting")


def test_spellings_share_a_figure():
    assert share_of_users("Web Design") == share_of_users("webdesign") > 0.1


def test_a_tag_without_letters_counts_as_unlisted():
    assert share_of_users("★★") == share_of_users("zqxjk-quilting")
