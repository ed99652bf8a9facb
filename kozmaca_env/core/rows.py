"""Making the engine's rows from rules, seeds and deals, and reading them back."""

from collections.abc import Iterable, Mapping, Set
from functools import lru_cache
from itertools import islice
from typing import Any

import numpy as np

from kozmaca_env.base.cards import NAME_TRUMP, RANKS, SEATS, action_text, card_set
from kozmaca_env.base.checks import whole_number
from kozmaca_env.base.errors import KozmacaError
from kozmaca_env.base.notation import parse_cards
from kozmaca_env.engine import api
from kozmaca_env.engine.state import NONE, TABLE, Rows, Table
from kozmaca_env.games.rules import ALL_PASS, Rules

FIRST_ROW = np.zeros(1, np.int64)
DEALING, RANDOM_PLAY, SAMPLING = range(3)  # the separate uses of one seed

Cards = str | Iterable[int | str]
Deal = Iterable[Cards]


def streams(seed: int, use: int, count: int) -> np.ndarray:
    """Unrelated starts for `count` random streams. Stream i does not depend on `count`."""
    return np.random.SeedSequence(seed, spawn_key=(use,)).generate_state(count, np.uint64)


@lru_cache(maxsize=256)
def _template(rules: Rules) -> bytes:
    row = np.zeros(1, TABLE)
    for name in ("partnership", "bidding", "match", "hands", "target", "max_deals", "min_bid"):
        row[name] = 10 if getattr(rules, name) is None else getattr(rules, name)
    row["no_trick_penalty"] = rules.no_trick_penalty
    row["play_on"] = rules.tie == "play_on"
    row["free_lead"] = rules.trump_lead == "free"
    row["until_passed"] = rules.auction == "until_passed"
    row["all_pass"] = ALL_PASS.index(rules.all_pass)
    return row.tobytes()


def from_bytes(data: bytes) -> Rows:
    """A writable copy. Rows are stored as bytes because an unpickled dtype slows every call."""
    return np.frombuffer(bytearray(data), TABLE)


def blank_rows(rules: Rules, count: int) -> Rows:
    return from_bytes(_template(rules) * count)


def dealt_rows(rules: Rules, count: int, seed: int) -> Rows:
    rows = blank_rows(rules, count)
    rows["stream"] = streams(seed, DEALING, count)
    api.open_games(rows, np.arange(count, dtype=np.int64))
    return rows


def seat_number(name: str, seat: Any) -> int:
    return whole_number(name, seat, 0, SEATS - 1)


def thirteen_cards(owner: str, cards: Cards) -> int:
    """One seat's cards as dealt, as a set."""
    listed = parse_cards(cards)
    if len(set(listed)) < len(listed):
        twice = next(card for card in listed if listed.count(card) > 1)
        raise KozmacaError(f"{owner} is dealt {action_text(twice)} twice")
    if len(listed) != RANKS:
        raise KozmacaError(f"{owner} must be dealt {RANKS} cards, not {len(listed)}")
    return card_set(listed)


def deal_sets(deal: Deal) -> list[int]:
    """A deal as four card sets."""
    in_seat_order = np.iterable(deal) and not isinstance(deal, str | Mapping | Set)
    hands = list(islice(deal, SEATS + 1)) if in_seat_order else []
    if len(hands) != SEATS:
        raise KozmacaError(f"a deal must be {SEATS} lists of {RANKS} cards, one for each seat")
    sets = [thirteen_cards(f"seat {seat}", cards) for seat, cards in enumerate(hands)]
    for seat in range(SEATS):
        for other in range(seat):
            if shared := sets[seat] & sets[other]:
                card = action_text(shared.bit_length() - 1)
                raise KozmacaError(f"{card} is dealt twice, to seats {other} and {seat}")
    return sets


def scores_of(rows: Rows) -> np.ndarray:
    scores = np.empty((len(rows), SEATS), np.int64)
    api.write_scores(rows, scores)
    return scores


def actions_of(table: Table) -> tuple[int, ...]:
    """The public actions of the table's current deal, in order."""
    calls = table["calls"][: table["call_count"]].tolist()
    if table["bidding"] and table["trump"] != NONE:
        calls.append(NAME_TRUMP + int(table["trump"]))
    return (*calls, *table["plays"][: table["play_count"]].tolist())
