"""Checked-in playthroughs, so that a change to seeded deals or observations shows in a diff."""

import hashlib
from pathlib import Path

import numpy as np
import pytest

from kozmaca_env import Game, action_text
from kozmaca_env.encoding.layout import layout
from kozmaca_env.encoding.observation import game_state, observe_game
from kozmaca_env.encoding.rewards import game_returns
from tests.playing import ALL_GAMES, CALL_BREAK, TURKISH

PLAYTHROUGHS = {
    **{game: {"game": game} for game in ALL_GAMES},
    "kozmaca": {"game": "kozmaca", "match": True, "hands": 2},
    "batak_turkish": {"game": "batak", "match": True, "max_deals": 2, **TURKISH},
    "callbreak": {"game": "kozmaca_declared", "match": True, **CALL_BREAK, "hands": 2},
    "batak_partners_closed": {"game": "batak_partners", "dummy": "closed", "min_bid": 7},
    "kozmaca_small": {"game": "kozmaca", "ranks": 3, "under_ruff": "optional"},
}


def spell(actions):
    return " ".join(action_text(action).replace(" ", "-") for action in actions)


def digest(arrays):
    """Rounded first: the last bit of a float may differ between processors."""
    rounded = np.rint(np.concatenate(arrays).astype(float) * 997).astype("<i4")
    return hashlib.sha256(rounded.tobytes()).hexdigest()[:8]


def playthrough(keywords):
    game, count = Game(seed=2024, **keywords), 0
    yield f"Game(seed=2024, **{keywords})"
    yield "columns: seat, action, hashes of the four observations and of the state, legal actions"
    while not game.is_over:
        seat, legal = game.turn, game.legal_actions()
        if not game.actions:
            yield f"dealer {game.dealer}, scores {game.scores}"
            yield from (f"  seat {n}: {spell(cards)}" for n, cards in enumerate(game.deal))
        if count == 26:
            observation = observe_game(game, seat)[0]
            for name, start, size, *_ in layout(game.rules.game):
                values = enumerate(observation[start : start + size])
                shown = [f"{n}" if x == 1 else f"{n}={x:.3f}" for n, x in values if x]
                yield f"    {name}[{start}:{start + size}] {' '.join(shown)}".rstrip()
        seen = digest([part for other in range(4) for part in observe_game(game, other)])
        action = legal[count * 7 % min(len(legal), 2 if legal[0] == 52 else 13)]
        yield f"{seat} {spell([action])} {seen} {digest([game_state(game)])} | {spell(legal)}"
        game.play(action)
        count += 1
    yield f"scores {game.scores}, winners {game.winners}, truncated {game.truncated}"
    for reward in ("margin", "win"):
        yield f"{reward} {[round(value, 3) for value in game_returns(game, reward)]}"


@pytest.mark.parametrize("name", PLAYTHROUGHS)
def test_the_playthrough_is_unchanged(name, golden):
    golden(Path(__file__).with_name(f"{name}.txt"), playthrough(PLAYTHROUGHS[name]))
