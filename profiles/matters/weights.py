"""How much each piece of `Evidence` counts, in log-odds. scripts/fit_matters.py prints these."""

# For ranking an account by a matter that has words.
NAMED = {
    "like_matter": 2.5,
    "like_ticked": 0.8,
    "like_passed": -2.7,
    "like_guesses": 2.6,
    "same_subject": 3.0,
    "same_signs": 1.9,
    "same_kind": 3.5,
    "same_origin": 2.0,
    "same_sitting": 1.7,
    "has_words": 1.8,
    "shares_terms": 1.5,
    "flagged": 0.8,
    "jargon": 1.6,
    "everyday": -7.0,
    "everyday_and_far": -5.8,
}

# For ranking it with no matter given.
UNNAMED = {
    "like_matter": 2.4,
    "like_ticked": 2.4,
    "like_passed": -2.5,
    "same_signs": 1.2,
    "same_kind": 4.7,
    "same_origin": 1.6,
    "shares_terms": 1.3,
    "sensitive": 1.8,
    "flagged": 2.1,
    "personal": 2.8,
    "jargon": 1.3,
    "everyday": -9.2,
}

# For judging one new bookmark, which is close to the matter from CLOSE_FROM on.
CLOSE = {
    "like_matter": 5.1,
    "like_ticked": 1.2,
    "like_passed": -0.6,
    "same_subject": 2.4,
    "same_signs": 2.1,
    "same_kind": 2.0,
    "has_words": 1.0,
    "shares_terms": 1.5,
}
CLOSE_FROM = 3.2
