import io
import random
import sys

import gymnasium
import numpy as np
import pytest

from kozmaca_env import Game, action_text, env, parse_action
from kozmaca_env.render import render
from kozmaca_env.render.scene import Scene
from kozmaca_env.render.sprites import card_sprite
from tests.envs.deals import SUIT_EACH
from tests.playing import ALL_GAMES, choose, positions

OPENING = ["bid 4", "pass", "bid 6", "pass", "trump hearts", "AH", "2S", "2C", "2D", "KH"]
AFTER_OPENING = """\
Batak: player_2 declares 6, hearts are trumps
              cards                        tricks  score  calls
  player_0    ♠-  ♥-  ♦-  ♣AKQJT9876543         0      0  bid 4
  player_1    ♠-  ♥-  ♦AKQJT9876543  ♣-         0      0  pass
  player_2    ♠-  ♥QJT98765432  ♦-  ♣-          1      0  bid 6
> player_3 D  ♠AKQJT9876543  ♥-  ♦-  ♣-         0      0  pass
trick: player_2 K♥"""


def after(actions, mode):
    table = env("batak", illegal="raise", render_mode=mode)
    table.reset(options={"deal": SUIT_EACH, "dealer": 3})
    for action in actions:
        table.step(parse_action(action))
    return table


def shown(game, mode="ansi", **keywords):
    return render([game.view(seat) for seat in range(4)], mode, **keywords)


def holds(frame, sprite):
    """Whether the middle of the sprite appears anywhere in the frame."""
    patch = np.array(sprite.convert("RGB"))[1:-1, 8:-8]
    windows = np.lib.stride_tricks.sliding_window_view(frame, patch.shape)[:, :, 0]
    likely = (windows[:, :, 0, 0] == patch[0, 0]).all(axis=-1)
    return any((windows[y, x] == patch).all() for y, x in np.argwhere(likely))


def test_text():
    assert after(OPENING, "ansi").render() == AFTER_OPENING
    assert after(OPENING[:-1], "ansi").render().splitlines()[-1] == (
        "last trick: player_2 A♥, player_3 2♠, player_0 2♣, player_1 2♦"
    )


def test_human_mode_prints_every_position_unasked(capsys):
    after(OPENING, "human")
    shown = capsys.readouterr().out.strip().split("\n\n")
    assert (len(shown), shown[-1]) == (len(OPENING) + 1, AFTER_OPENING)


def test_human_mode_on_a_console_without_suit_symbols(monkeypatch):
    console = io.TextIOWrapper(io.BytesIO(), "ascii", write_through=True)
    monkeypatch.setattr(sys, "stdout", console)
    env(render_mode="human").reset(options={"deal": SUIT_EACH})
    assert b"Koz Maca" in console.buffer.getvalue()
    assert b"SAKQJT98765432  H-" in console.buffer.getvalue()


def test_a_frame_shows_the_trick_and_marks_its_winner():
    frame = after(OPENING[:-2], "rgb_array").render()
    assert (frame.shape, frame.dtype) == ((576, 768, 3), np.uint8)
    middle = frame[190:390, 280:490]
    assert holds(middle, card_sprite(parse_action("AH"), winning=True))
    assert holds(middle, card_sprite(parse_action("2S")))
    assert not holds(middle, card_sprite(parse_action("2D")))


def test_every_card_has_its_own_face():
    assert len({card_sprite(card).tobytes() for card in range(52)}) == 52


@pytest.mark.parametrize(
    ("name", "rules"), [*((name, {}) for name in ALL_GAMES), ("kozmaca", {"ranks": 2})]
)
def test_every_position_has_its_own_text_up_to_the_end(name, rules):
    texts = [shown(game) for game in positions(Game(name, seed=1, **rules), seed=1)]
    assert len(set(texts)) == len(texts)
    assert "game over" in texts[-1]


def test_the_declarer_is_on_turn_with_the_dummys_cards_lifted():
    game = Game("batak_partners", deal=SUIT_EACH, dealer=3)
    for action in ("8", "pass", "pass", "pass", "trump spades", "2C", "2D"):
        game.play(action)
    rows = shown(game).splitlines()[2:6]
    assert [(row[0], row.endswith("(dummy)")) for row in rows] == [
        *((">", False), (" ", False), (" ", True), (" ", False))
    ]
    scene = Scene.of([game.view(seat) for seat in range(4)], None, None)
    assert [len(place.playable) for place in scene.places] == [0, 0, 13, 0]


def test_declarations_are_shown_a_bid_of_0_too():
    game = Game("kozmaca_declared", seed=0, dealer=3)
    for action in ("3", "nil"):
        game.play(action)
    lines = shown(game).splitlines()
    assert "declaration" in lines[0]
    assert [line.rpartition("  ")[2] for line in lines[2:4]] == ["bid 3", "bid 0"]


@pytest.mark.parametrize("name", ALL_GAMES)
def test_a_seat_that_looks_only_on_its_turn_sees_its_last_card_across_deals_too(name):
    game, card, seen = Game(name, match=True, hands=3, seed=2), None, 0
    rng = random.Random(0)
    while True:
        if card is not None and game.turn in (0, None):
            text = shown(game, since=0, previous=(None, *game.history)[-1])
            assert f" {action_text(card)[0]}{'♣♦♥♠'[card // 13]}" in text.partition("trick:")[2]
            seen += 1
        if game.is_over:
            break
        action = choose(game.legal_actions(), rng)
        if game.turn == 0:
            card = action if action < 52 else None
        game.play(action)
    assert seen >= 13


def test_a_frame_shows_a_missed_trick_in_its_corner():
    game = after(OPENING, "ansi").game
    changed = (shown(game, "rgb_array", since=3) != shown(game, "rgb_array")).any(axis=2)
    down, across = np.nonzero(changed)
    assert down.min() > 480 and across.min() > 590 and changed.sum() > 4 * 40 * 50


@pytest.mark.parametrize("mode", ["ansi", "rgb_array"])
def test_a_vector_environment_renders_each_table_as_the_single_one(mode):
    tables = gymnasium.make_vec("kozmaca/KozMaca-v0", num_envs=2, render_mode=mode)
    single = gymnasium.make("kozmaca/KozMaca-v0", render_mode=mode)
    tables.reset(seed=[5, 6])
    for seed, frame in zip([5, 6], tables.render(), strict=True):
        single.reset(seed=seed)
        np.testing.assert_equal(frame, single.render())


def test_without_a_mode_render_says_so():
    with pytest.warns(UserWarning, match="no render_mode"):
        assert after([], None).render() is None
