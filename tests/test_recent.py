from facetrank.recent import Recent


def test_the_value_that_was_used_least_recently_is_made_again():
    recent, made = Recent(2), []
    for key in "abacab":
        assert recent.get(key, lambda key=key: made.append(key) or key.upper()) == key.upper()
    assert made == ["a", "b", "c", "b"]
