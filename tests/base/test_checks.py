"""Names, numbers and flags as people type them."""

import pytest

from kozmaca_env.base.checks import as_flag, as_number, did_you_mean, spelled

KNOWN = ("kozmaca", "kozmaca_solo", "min_bid", "first_speaker", "turkish", "hard", None)


@pytest.mark.parametrize(
    ("typed", "clean"),
    [
        ("Hard", "hard"),
        (" hard\n", "hard"),
        ("Min_Bid", "min_bid"),
        ("min-bid", "min_bid"),
        ("minBid", "min_bid"),
        ("MİN_BİD", "min_bid"),
        ("First Speaker", "first_speaker"),
        ("turkısh", "turkish"),
        ("Koz Maça", "kozmaca"),
        ("KozMacaSolo", "kozmaca_solo"),
    ],
)
def test_a_name_is_known_however_it_is_spelt(typed, clean):
    assert spelled(typed, KNOWN) == clean


@pytest.mark.parametrize("typed", ["Harder", "", "hard.safetensors", 5, None, ["hard"]])
def test_what_is_no_known_name_is_left_as_typed(typed):
    assert spelled(typed, KNOWN) is typed


def test_numbers_may_be_text():
    assert [as_number(n) for n in ("5", " +5 ", "5.0", 5.0, "−5", 5)] == [5, 5, 5, 5, -5, 5]
    assert type(as_number(5.0)) is int
    for typed in ("5.5", 5.5, "1.000", "five", "", True, "9" * 5000, float("inf")):
        assert as_number(typed) is typed


def test_flags_may_be_text():
    assert [as_flag(word) for word in ("true", "TRUE", " Yes", "False", "hayır")] == [
        *(True, True, True, False, False)
    ]
    for typed in ("maybe", "", 2, None):
        assert as_flag(typed) is typed


def test_a_near_miss_is_offered_whatever_its_case():
    assert did_you_mean("MIN_BDI", ["min_bid", "tie"]) == " (did you mean 'min_bid'?)"
