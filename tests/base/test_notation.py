import itertools

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from kozmaca_env.base.cards import action_text, card_name
from kozmaca_env.base.errors import UnreadableAction
from kozmaca_env.base.notation import parse_action, parse_actions, parse_cards

FORMS = {
    "QS": [
        *("qs", "SQ", "sQ", " Q S ", "Q♠", "♠Q", "♠\ufe0fQ", "q♠\ufe0e", "♤Q", "Q-S", "ＱＳ", "🂭"),
        *("queen of spades", "The Queen of Spades", "spade queen", "queen_of_spades", "Q of S"),
        *("maça kızı", "MAÇA KIZI", "maca kizi", "MACA KİZİ", "maça kız", "kız maça", "Maça Q"),
        *("maçanın kızı", "maçakızı", "mac\u0327a kızı", "maça damı", "\ufeffQ\u00a0S\u200b\r\n"),
    ],
    "AH": ["kupa ası", "kupa as", "as kupa", "KUPA ASI", "kupanın ası", "A❤\ufe0f", "kupa birli"],
    "AS": ["as", "AS", "maça ası", "as maça", "ace of spades", "SA"],
    "7C": ["sinek yedili", "SİNEK YEDİLİSİ", "sinek 7", "sinek 7'li", "7li sinek", "ispati 7'si"],
    "TD": ["10D", "D10", "td", "10 ♦", "karo 10'lusu", "karo 10’lu", "karo onlu", "karo on"],
    "KD": ["karo papazı", "karo papaz", "karo K", "DK", "king of diamonds", "karo rua"],
    "JC": ["sinek valesi", "vale sinek", "sineğin valesi", "sinek bacağı", "jack of clubs"],
    "3H": ["kupa üçlüsü", "KUPA ÜÇLÜ", "kupa 3'lü", "kupa üç", "three of hearts"],
    "pass": ["PASS", "pas", "Pas!", "p", "pas geçiyorum", "I pass", "no bid"],
    "bid 5": ["5", " 5 ", "BID 5", "bid5", "five", "beş", "5 el", "ihale 5", "beş diyorum"],
    "bid 0": ["0", "nil", "NIL", "bid nil", "zero", "sıfır", "0 el", "El Almaz", "elalmaz", "#70"],
    "bid 10": ["10", "on", "I bid ten", "10 tricks"],
    "bid 13": ["13", "on üç", "onüç", "thirteen"],
    "trump hearts": ["koz kupa", "kupa koz", "Koz: Kupa", "kupa", "♥", "H", "hearts are trumps"],
    "trump spades": ["koz maça", "trump S", "trumps ♠", "spades", "#69"],
    "trump clubs": ["koz sinek", "KOZ SİNEK", "kozum sinek olsun", "trump c"],
}


def texts(actions):
    return ", ".join(map(action_text, actions))


@pytest.mark.parametrize("meaning", FORMS)
def test_forms_people_use(meaning):
    assert {form: action_text(parse_action(form)) for form in FORMS[meaning]} == dict.fromkeys(
        FORMS[meaning], meaning
    )


def test_numbering():
    assert [parse_action(text) for text in ("2C", "AC", "2D", "KH", "QS", "AS")] == [
        *(0, 12, 13, 37, 49, 51)
    ]
    calls = ("pass", "bid 1", "bid 13", "trump clubs", "trump spades")
    assert [parse_action(text) for text in calls] == [52, 53, 65, 66, 69]


def test_every_action_reads_back():
    for action in range(71):
        forms = [action, np.uint8(action), np.array(action), f"#{action}"]
        forms += [action_text(action).swapcase()]
        if action < 52:
            forms += [card_name(action), action_text(action)[::-1]]
        for form in forms:
            assert parse_action(form) == action
            assert type(parse_action(form)) is int


@pytest.mark.parametrize(
    ("text", "readings"),
    [
        ("K5", ["5D", "5H"]),
        ("kız", ["QC", "QD", "QH", "QS"]),
        ("S", ["trump clubs", "trump spades"]),
        ("koz s", ["trump clubs", "trump spades"]),
        ("koz K", ["trump diamonds", "trump hearts"]),
        ("1H", ["TH", "AH"]),
        ("7'li", ["7C", "7D", "7H", "7S"]),
    ],
)
def test_ambiguous_text_is_refused_with_its_readings(text, readings):
    with pytest.raises(UnreadableAction, match="ambiguous") as caught:
        parse_action(text)
    assert str(caught.value).endswith(" or ".join(f'"{reading}"' for reading in readings))


@pytest.mark.parametrize(
    "bad",
    [
        *(True, np.True_, 5.0, np.float32(5), None, b"QS", [5], np.array([1, 2]), -1, 71),
        pytest.param(10**5000, id="huge"),
        *("", " ", "-5", "5.0", "0H", "14", "bid 14", "00", "#71", "11H", "QS KH", "joker"),
        pytest.param("Q" + " " * 5000 + "S", id="long"),
    ],
)
def test_what_is_no_action_is_refused(bad):
    with pytest.raises(UnreadableAction):
        parse_action(bad)


def test_an_action_number_in_text_is_not_guessed():
    with pytest.raises(UnreadableAction, match='"KH" or "#37"'):
        parse_action("37")
    with pytest.raises(UnreadableAction, match='"pass" or "#52"'):
        parse_actions("5, 52, 57")


@pytest.mark.parametrize(
    ("text", "cards"),
    [
        ("AS KH 10d", "AS, KH, TD"),
        ("askh10d", "AS, KH, TD"),
        ("['AS', 'KH']", "AS, KH"),
        ("A♠\ufe0f ♥K;\r\n10 ♦", "AS, KH, TD"),
        ("maça ası kupa papazı karo 10'lu", "AS, KH, TD"),
        ("as kupa as karo", "AH, AD"),
        ("ace of spades, king of hearts", "AS, KH"),
        ("♠AKQ ♥J102 ♦- ♣987", "AS, KS, QS, JH, TH, 2H, 9C, 8C, 7C"),
        ("S: A K\nH: 32", "AS, KS, 3H, 2H"),
        ("AK♠ Q2♥", "AS, KS, QH, 2H"),
        ("maça: as, papaz, kupa: 10, 9", "AS, KS, TH, 9H"),
        ("AK.J102..87", "AS, KS, JH, TH, 2H, 8C, 7C"),
        ("AK.-.43.2", "AS, KS, 4D, 3D, 2C"),
        ("A.K..", "AS, KH"),
        ("♠AK ♥- ♦Q ♣-", "AS, KS, QD"),
        ("", ""),
    ],
)
def test_whole_hands(text, cards):
    assert texts(parse_cards(text)) == cards


@pytest.mark.parametrize(
    "bad", ["2C 3 4D 5D", "AS pas", "AS K", "5", "♠AK ♥", [52], "kupa", 5, None, b"AS", {1: 2}]
)
def test_what_is_no_hand_is_refused(bad):
    with pytest.raises(UnreadableAction):
        parse_cards(bad)


@pytest.mark.parametrize(
    ("text", "actions"),
    [
        ("5 pas pas pas kupa AH", "bid 5, pass, pass, pass, trump hearts, AH"),
        ("5 6 pas 7 kupa as", "bid 5, bid 6, pass, bid 7, trump hearts, AS"),
        ("pass bid 5 pass pass trump hearts 5H", "pass, bid 5, pass, pass, trump hearts, 5H"),
        ("pas, 5, pas, pas, koz maça, maça 5", "pass, bid 5, pass, pass, trump spades, 5S"),
        ("5 kupa 7 kupa as kupa", "5H, 7H, AH"),
        (
            "8 9 10 pas 11 pas on iki pas karo AD",
            "bid 8, bid 9, bid 10, pass, bid 11, pass, bid 12, pass, trump diamonds, AD",
        ),
        ("#52 #57", "pass, bid 5"),
    ],
)
def test_histories(text, actions):
    assert texts(parse_actions(text)) == actions


@pytest.mark.parametrize(
    ("text", "actions"),
    [
        ("3 0 4 1 AH", "bid 3, bid 0, bid 4, bid 1, AH"),
        ("4 5 6 7 kupa as", "bid 4, bid 5, bid 6, bid 7, AH"),
        ("3 3 3 3 5 kupa 7 kupa", "bid 3, bid 3, bid 3, bid 3, 5H, 7H"),
        ("3 el el almaz 2 el nil karo 2", "bid 3, bid 0, bid 2, bid 0, 2D"),
        ("üç, sıfır, el almam, 2, sinek ası", "bid 3, bid 0, bid 0, bid 2, AC"),
        ("3-0-4-2", "bid 3, bid 0, bid 4, bid 2"),
    ],
)
def test_histories_of_declarations(text, actions):
    assert texts(parse_actions(text, declaring=True)) == actions


def test_an_ambiguous_run_is_refused_with_its_readings():
    with pytest.raises(UnreadableAction, match='"AH, AS" or "AS, AH"; put commas'):
        parse_cards("as kupa as")


def test_lists_mix_numbers_and_text():
    assert parse_actions([52, "5", np.int64(3), "maça kızı"]) == [52, 57, 3, 49]
    assert parse_cards(np.arange(3)) == [0, 1, 2]


def test_an_endless_list_is_refused():
    with pytest.raises(UnreadableAction, match="limit"):
        parse_actions(itertools.repeat(0))


@given(st.lists(st.integers(0, 70), max_size=70), st.sampled_from([" ", ", ", "\r\n"]))
def test_canonical_text_reads_back(actions, gap):
    assert parse_actions(gap.join(map(action_text, actions))) == actions


PIECES = [form for forms in FORMS.values() for form in forms] + list(" ,.-'#019kKsSıİ♠")


@given(st.text() | st.lists(st.sampled_from(PIECES), max_size=8).map("".join))
def test_any_text_is_read_or_refused(text):
    for parse, limit in (
        (lambda text: [parse_action(text)], 71),
        (parse_actions, 71),
        (lambda text: parse_actions(text, declaring=True), 71),
        (parse_cards, 52),
    ):
        try:
            assert all(0 <= action < limit for action in parse(text))
        except UnreadableAction as error:
            assert len(str(error)) < 4000


@pytest.mark.parametrize(
    "action", [-1, 71, 10**5000, "QS", 3.0, None], ids=lambda a: type(a).__name__
)
def test_action_text_refuses_what_is_no_actions_number(action):
    with pytest.raises(UnreadableAction):
        action_text(action)
