"""One worked example for each rule in docs/rules.md. Seat 3 deals, so seat 0 starts."""

import pytest

from kozmaca_env import Game
from kozmaca_env.base.notation import parse_cards
from tests.engine.worked import (
    CLUBS,
    DEAL,
    DIAMONDS,
    HEARTS,
    NO_TRUMPS,
    SPADES,
    SUIT_EACH,
    TWO_VOIDS,
    after,
    assert_legal,
    assert_refused,
    batak,
    declare,
    finish_hand,
    ruled_out,
    sweep,
)
from tests.playing import ALL_GAMES

# The table


@pytest.mark.parametrize("name", ALL_GAMES)
def test_thirteen_cards_each_and_the_seat_after_the_dealer_starts(name):
    for dealer in range(4):
        game = Game(name, seed=dealer, dealer=dealer)
        assert [len(cards) for cards in game.deal] == [13] * 4
        assert game.turn == (dealer + 1) % 4


def test_the_first_dealer_comes_from_the_seed():
    dealers = [Game(seed=seed).dealer for seed in range(40)]
    assert set(dealers) == {0, 1, 2, 3}
    assert dealers == [Game(seed=seed).dealer for seed in range(40)]


def test_play_runs_counterclockwise():
    assert [after(cards).turn for cards in ("", "2D", "2D 4D", "2D 4D 6S")] == [0, 1, 2, 3]


def test_the_deal_moves_on_one_seat_each_hand():
    game = after(match=True)
    assert [finish_hand(game).dealer for _ in range(5)] == [0, 1, 2, 3, 0]


def test_spades_are_trumps_in_koz_maca():
    assert [after(name=name).view(0).trump for name in ALL_GAMES] == [3, 3, None, 3, None]


# Legal cards


def test_follow_suit_and_beat_with_any_higher_card():
    game = after("TH")
    assert_legal(game, "KH QH")
    assert_refused(game, "2H", "must_beat", "must beat the ten of hearts$")
    assert_refused(game, "KS", "follow_suit", "follow suit with hearts")
    assert_refused(game, "AH", "not_held", "does not hold")


def test_without_a_higher_card_any_of_the_suit_does():
    assert_legal(after("AD"), "KD 9D 8D 5D 4D")


def test_a_trump_lead_must_be_beaten_too():
    assert_legal(after("4S", trump_lead="free"), "KS 8S")


def test_after_a_ruff_any_card_of_the_suit_does():
    assert_legal(after("7D 8D 6S"), "QD JD TD 6D 3D")


def test_without_the_suit_play_a_trump():
    game = after("7D 8D")
    assert_legal(game, "TS 6S")
    assert_refused(game, "3C", "must_ruff", "without diamonds it must play a trump")


def test_a_winning_trump_must_be_overruffed():
    game = after("7D 8D 6S", TWO_VOIDS)
    assert_legal(game, "QS 9S 7S")
    assert_refused(game, "5S", "must_overruff", "overruff the six of spades")


def test_with_only_lower_trumps_one_must_still_be_played():
    low = [*TWO_VOIDS[:2], "♠QT62 ♥AJ9 ♣QJT873", "♠J97543 ♥8754 ♣542"]
    assert_legal(after("7D 8D QS", low), "JS 9S 7S 5S 4S 3S")


def test_with_neither_any_card_does():
    assert after("7D 8D 6S", NO_TRUMPS).legal_actions() == sorted(parse_cards(NO_TRUMPS[3]))


def test_no_duty_lapses_because_the_partner_is_winning():
    assert_refused(after("AD 4D"), "3C", "must_ruff", "must play a trump")
    game = after("9C 4C", [DEAL[0], "♠K82 ♥KQ2 ♦K9854 ♣43", "♠T6 ♥AJ987 ♣KQJT87", DEAL[3]])
    assert_refused(game, "7C", "must_beat", "nine of clubs, even its partner's")


def test_trumps_may_not_be_led_until_broken():
    game = after("AC 4C 3C 2C")
    assert_refused(game, "AS", "trumps_not_broken", "until they are broken")
    assert_legal(game, "TH 6H 3H AD 7D 2D 9C 6C 5C")


def test_a_ruff_breaks_trumps():
    game = after("AD 4D 6S 3D")
    assert parse_cards("TS")[0] in game.legal_actions()


def test_a_leader_with_only_trumps_leads_one_and_that_breaks_them():
    game = after("", SUIT_EACH)
    assert game.legal_actions() == SPADES
    game.play("2S")
    assert game.view(1).trumps_broken


def test_the_highest_card_of_the_led_suit_takes_the_trick_and_leads():
    game = after("TH QH AH 4H")
    assert (game.turn, game.view(0).tricks) == (2, (0, 0, 1, 0))


def test_the_highest_trump_takes_the_trick():
    assert after("AD 4D 6S QD").turn == 2
    assert after("AD 4D 6S 7S", TWO_VOIDS).turn == 3


def test_a_discard_takes_nothing():
    deal = [SPADES[1:] + CLUBS[:1], HEARTS, DIAMONDS, CLUBS[1:] + SPADES[:1]]
    assert after("2C AH AD 3C", deal).turn == 3


# What play gives away


def test_not_beating_a_card_shows_no_higher_one_of_the_suit():
    assert ruled_out(after("3H QH AH 4H JH 5H"), 0, 3) == set(parse_cards("KH"))


def test_beating_a_card_or_following_after_a_ruff_shows_nothing():
    game = after("7D 8D 6S 3D")
    assert ruled_out(game, 0, 1) == ruled_out(game, 0, 3) == set()


def test_a_ruff_shows_a_void():
    assert ruled_out(after("7D 8D 6S"), 0, 2) == set(parse_cards("♦KQJT96543"))


def test_an_underruff_shows_a_void_and_no_higher_trump():
    low = [*TWO_VOIDS[:2], "♠QT62 ♥AJ9 ♣QJT873", "♠J97543 ♥8754 ♣542"]
    assert ruled_out(after("7D 8D QS 3S", low), 0, 3) == set(parse_cards("♠K ♦KQ9543"))


def test_a_discard_shows_a_void_and_no_trumps():
    game = after("7D 8D 6S 2C", NO_TRUMPS)
    assert ruled_out(game, 0, 3) == set(parse_cards("♠KQJT9875432 ♦KQ9543"))


def test_an_unbroken_trump_lead_shows_nothing_but_trumps():
    assert ruled_out(after("2S", SUIT_EACH), 1, 0) == set(CLUBS + DIAMONDS)
    assert ruled_out(after("2S", SUIT_EACH, trump_lead="free"), 1, 0) == set()


# Koz Maça scoring


def test_a_trick_is_one_point_for_the_team_or_the_seat():
    assert after("TH QH AH 4H").scores == [1, 0, 1, 0]
    assert after("TH QH AH 4H", name="kozmaca_solo").scores == [0, 0, 1, 0]


def test_a_hand_gives_out_thirteen():
    assert sweep(after(), 1).scores == [0, 13, 0, 13]
    assert sum(finish_hand(after(name="kozmaca_solo")).scores) == 13


@pytest.mark.parametrize(("rules", "hands"), [({}, 10), ({"hands": 5}, 5)])
def test_a_match_is_ten_hands_or_as_many_as_asked_and_the_highest_total_wins(rules, hands):
    game = after(match=True, **rules)
    assert [sweep(game, 1).is_over for _ in range(hands)] == [False] * (hands - 1) + [True]
    assert (game.scores, game.winners) == ([0, 13 * hands] * 2, [1, 3])
    assert_refused(game, "2C", "game_over", "the game is over")


def test_equal_totals_share_the_win():
    assert sweep(sweep(after(match=True, hands=2), 0), 1).winners == [0, 1, 2, 3]
    solo = after(name="kozmaca_solo", match=True, hands=2)
    assert sweep(sweep(solo, 0), 3).winners == [0, 3]


def test_play_on_adds_hands_until_one_side_leads():
    game = sweep(sweep(after(match=True, hands=2, tie="play_on"), 0), 1)
    assert not game.is_over
    assert sweep(game, 2).winners == [0, 2]


# Batak


def test_a_bid_is_4_to_13_and_above_the_best_so_far():
    assert_legal(batak(), "pass 4 5 6 7 8 9 10 11 12 13")
    assert_refused(batak(), "bid 3", "bid_too_low", "at least 4")
    assert_refused(batak("11 pas"), "bid 11", "bid_too_low", "at least 12")
    assert_refused(batak(), "AS", "not_a_call", "must bid or pass")


def test_each_seat_speaks_once_and_the_highest_bidder_declares():
    view = batak("4 5 pas 6").view(0)
    assert (view.phase, view.turn, view.declarer, view.bid) == ("trump", 3, 3, 6)


def test_after_a_13_the_rest_can_only_pass_and_still_do():
    for calls, turn in (("13", 1), ("13 pas", 2), ("13 pas pas", 3)):
        assert (batak(calls).turn, batak(calls).legal_actions()) == (turn, [52])


def test_after_four_passes_the_same_dealer_deals_again_and_no_hand_is_counted():
    game = batak("pas pas pas pas")
    assert (game.dealer, game.turn, game.scores, game.actions) == (3, 0, [0] * 4, ())
    assert game.deal != batak().deal
    assert game.view(0).hands_played == 0


def test_the_declarer_names_any_suit_held_or_not_and_leads():
    game = batak("pas pas 5 pas")
    assert game.legal_actions() == [66, 67, 68, 69]
    assert_refused(game, "pass", "not_a_trump_choice", "must name trumps")
    game.play("koz karo")
    assert (game.turn, game.view(0).trump) == (2, 1)
    assert_refused(game, "pass", "not_a_card", "must play a card")


def test_in_batak_trumps_may_always_be_led_unless_the_house_says_otherwise():
    assert len(batak("5 pas pas pas koz maça").legal_actions()) == 13
    game = batak("5 pas pas pas koz maça", trump_lead="after_broken")
    assert_refused(game, "AS", "trumps_not_broken", "until they are broken")


def test_a_declarer_who_makes_the_bid_scores_the_tricks_taken():
    assert declare(batak(), 0, bid=5).scores == declare(batak(), 0, bid=13).scores == [13, 0, 0, 0]


def test_a_declarer_who_falls_short_scores_minus_the_bid_and_the_others_their_tricks():
    assert sweep(batak(), 1, "6 pas pas pas koz maça").scores == [-6, 13, 0, 0]


def test_batak_scores_nothing_before_the_hand_ends():
    assert batak("5 pas pas pas koz maça TH QH AH 4H").scores == [0] * 4


@pytest.mark.parametrize(("rules", "hands"), [({}, 4), ({"target": 52}, 4), ({"target": 53}, 5)])
def test_the_match_ends_after_a_hand_in_which_someone_reaches_the_target(rules, hands):
    game = batak(match=True, **rules)
    assert [declare(game, 2).is_over for _ in range(hands)] == [False] * (hands - 1) + [True]
    assert game.winners == [2]


def test_equal_totals_at_the_target_share_the_win_or_play_on():
    # Seat 0 draws six rounds of trumps, then seat 1 takes six tricks and seat 2 the last.
    deal = [
        SPADES[7:] + HEARTS[:6] + CLUBS[:1],
        SPADES[:6] + HEARTS[7:] + DIAMONDS[:1],
        DIAMONDS[1:] + CLUBS[-1:],
        SPADES[6:7] + HEARTS[6:7] + CLUBS[1:-1],
    ]
    for tie, winners in (("share", [0, 1]), ("play_on", [])):
        game = batak("4 pas pas pas koz maça", deal, match=True, target=6, tie=tie)
        for lead in [*SPADES[:6:-1], HEARTS[0], *HEARTS[8:], DIAMONDS[0]]:
            game.play(lead)
            for _ in range(3):
                game.play(game.legal_actions()[0])
        assert (game.scores, game.winners) == ([6, 6, 1, 0], winners)


@pytest.mark.parametrize(("rules", "deals"), [({}, 200), ({"max_deals": 3}, 3)])
def test_max_deals_stops_seats_that_always_pass(rules, deals):
    game = batak("pas " * (4 * deals - 1), match=True, **rules)
    assert not game.is_over
    game.play("pass")
    assert (game.is_over, game.truncated, game.winners) == (True, True, [])


def test_min_bid_5():
    assert_refused(batak(min_bid=5), "bid 4", "bid_too_low", "at least 5")


@pytest.mark.parametrize(("all_pass", "declarer"), [("first_speaker", 0), ("dealer", 3)])
def test_after_four_passes_a_seat_can_be_made_to_declare_4(all_pass, declarer):
    view = batak("pas pas pas pas", all_pass=all_pass, min_bid=5).view(0)
    assert (view.phase, view.turn, view.declarer, view.bid) == ("trump", declarer, declarer, 4)


def test_until_passed_goes_round_and_a_pass_is_final():
    view = batak("4 pas 5 6 7 pas 8 pas", auction="until_passed").view(0)
    assert [seat for seat, _ in view.calls] == [0, 1, 2, 3, 0, 2, 3, 0]
    assert (view.phase, view.declarer, view.bid) == ("trump", 3, 8)


def test_until_passed_lets_the_last_seat_speak_after_three_passes():
    assert batak("pas pas pas", auction="until_passed").view(3).phase == "auction"
    assert batak("pas pas pas 4", auction="until_passed").view(3).phase == "trump"


def test_the_longest_auction():
    game = batak("4 5 6 7 8 9 10 11 12 13 pas pas pas koz kupa", auction="until_passed")
    assert (len(game.actions), game.turn) == (14, 1)


def test_no_trick_penalty_scores_a_defender_without_a_trick_minus_the_bid():
    assert declare(batak(no_trick_penalty=True), 0, bid=5).scores == [13, -5, -5, -5]


@pytest.mark.parametrize("hands", [2, 10])
def test_hands_ends_a_batak_match_in_place_of_the_target(hands):
    game = batak(match=True, hands=hands, target=5)
    assert [declare(game, 2).is_over for _ in range(hands)] == [False] * (hands - 1) + [True]
