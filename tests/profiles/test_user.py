from profiles.categories import to_vector
from profiles.posts import Post
from profiles.user import count_categories, count_tags

POSTS = [
    Post("https://example.org/1", tags=("Jazz", "jazz", "toread")),
    Post("https://example.org/2", tags=("jazz", "asthma"), public=False),
]


def test_the_audience_decides_which_posts_count():
    assert count_tags(POSTS) == {"jazz": 2, "toread": 1, "asthma": 1}
    assert count_tags(POSTS, "public") == {"jazz": 1, "toread": 1}


def test_tags_without_a_category_are_left_out():
    known = {"jazz": "Arts", "opera": "Arts", "asthma": "Health", "toread": None}
    counts = count_categories({"jazz": 2, "opera": 3, "asthma": 1, "toread": 9}, lambda _: known)
    assert counts.tolist() == to_vector({"Arts": 5, "Health": 1}).tolist()
