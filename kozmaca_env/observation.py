"""Observations, masks and states, written as `layout` declares them."""

from collections import namedtuple

import numpy as np

from kozmaca_env.cards import ACTIONS, CARDS, PASS, SEATS, SUITS
from kozmaca_env.engine.bits import spread
from kozmaca_env.engine.jit import inner, kernel
from kozmaca_env.engine.knowledge import may_hold
from kozmaca_env.engine.state import DEALER, FIRST_SPEAKER, NONE, PLAY, TRICKS, Rows, Table
from kozmaca_env.engine.step import choices
from kozmaca_env.game import Game
from kozmaca_env.layout import (
    BIDS,
    LOWEST_BID,
    STANDING_LIMIT,
    layout,
    observation_size,
    state_layout,
    state_size,
)
from kozmaca_env.rules import GAMES
from kozmaca_env.tables import Tables
from kozmaca_env.view import Views

__all__ = ["layout", "observation_size", "state_layout", "state_size"]

_STARTS = {field.name: field.start for field in (*state_layout("batak"), *layout("batak"))}
AT = namedtuple("AT", _STARTS)(**_STARTS)  # type: ignore[misc]
SIZES = {game: observation_size(game) for game in GAMES}

_CALLS = ACTIONS - CARDS
_ALL_BID_FLAGS = SEATS * BIDS
_PER_TRICK = np.float32(1 / TRICKS)


@inner
def _one(number: int) -> int:
    return 0 if number == NONE else 1 << number


@inner
def _seat_seen_from(seat: int, observer: int) -> int:
    return 0 if seat == NONE else 1 << (seat - observer) % SEATS


@inner
def _limited(value: float) -> float:
    return min(max(value, -STANDING_LIMIT), STANDING_LIMIT)


@inner
def _write_auction(table: Table, observer: int, out: np.ndarray, at: int) -> None:
    bids = passed = 0
    for place in range(table.call_count):
        seat = (table.callers[place] - observer) % SEATS
        if table.calls[place] == PASS:
            passed |= 1 << seat
        else:
            bids |= 1 << (seat * BIDS + table.calls[place] - PASS - LOWEST_BID)
    spread(out, at + AT.phase, 1 << table.phase, 3)
    spread(out, at + AT.trump, _one(table.trump), SUITS)
    spread(out, at + AT.bids, bids, _ALL_BID_FLAGS)
    spread(out, at + AT.passed, passed, SEATS)
    spread(out, at + AT.declarer, _seat_seen_from(table.declarer, observer), SEATS)
    out[at + AT.min_bid_5] = table.min_bid == 5
    out[at + AT.all_pass] = table.all_pass == FIRST_SPEAKER
    out[at + AT.all_pass + 1] = table.all_pass == DEALER
    out[at + AT.until_passed] = table.until_passed
    out[at + AT.no_trick_penalty] = table.no_trick_penalty
    out[at + AT.bid] = table.bid / TRICKS


@inner
def _write_public(table: Table, observer: int, out: np.ndarray, at: int) -> None:
    spread(out, at + AT.trick, table.trick, CARDS)
    spread(out, at + AT.winning, _one(table.winning_card), CARDS)
    first = np.uint64(at + AT.played_in)  # an unsigned index lets the loop be vectorised
    for card in range(CARDS):
        out[first + np.uint64(card)] = np.float32(table.played_in[card]) * _PER_TRICK
    leader = (table.turn - table.play_count) % SEATS if table.phase == PLAY else NONE
    spread(out, at + AT.turn, _seat_seen_from(table.turn, observer), SEATS)
    spread(out, at + AT.leader, _seat_seen_from(leader, observer), SEATS)
    spread(out, at + AT.dealer, _seat_seen_from(table.dealer, observer), SEATS)
    spread(out, at + AT.led_suit, _one(table.led_suit), SUITS)
    out[at + AT.trumps_broken] = table.broken
    out[at + AT.free_lead] = table.free_lead
    out[at + AT.match] = table.match
    out[at + AT.play_on] = table.play_on

    per_point = 1 / (table.target if table.bidding else TRICKS * table.hands)
    for offset in range(SEATS):
        seat = (observer + offset) % SEATS
        spread(out, at + AT.played_by + offset * CARDS, table.played[seat], CARDS)
        out[at + AT.tricks + offset] = np.float32(table.tricks[seat]) * _PER_TRICK
        out[at + AT.totals + offset] = _limited(table.totals[seat] * per_point)
    if table.bidding:
        out[at + AT.progress] = table.deals_played / table.max_deals
        out[at + AT.match_length] = _limited(table.target / 51)
        _write_auction(table, observer, out, at)
    else:
        out[at + AT.progress] = _limited(table.hands_played / table.hands)
        out[at + AT.match_length] = _limited(table.hands / 10)


@inner
def write_observation(table: Table, observer: int, out: np.ndarray, at: int) -> None:
    """Write every value of an observation into a flat array, from position `at`."""
    spread(out, at + AT.hand, table.held[observer], CARDS)
    for offset in range(SEATS - 1):
        cards = may_hold(table, observer, (observer + offset + 1) % SEATS)
        spread(out, at + AT.may_hold + offset * CARDS, cards, CARDS)
    _write_public(table, observer, out, at)


@inner
def write_mask(table: Table, observer: int, out: np.ndarray, at: int) -> None:
    """A waiting seat's mask is all zero: the mover's would show its cards."""
    first, bits = choices(table) if table.turn == observer else (0, 0)
    spread(out, at, bits if first == 0 else 0, CARDS)
    if table.bidding:
        spread(out, at + CARDS, 0 if first == 0 else bits << (first - CARDS), _CALLS)


@kernel
def _observe_first(rows: Rows, seat: int, observation: np.ndarray, mask: np.ndarray) -> None:
    write_observation(rows[0], seat, observation, 0)
    write_mask(rows[0], seat, mask, 0)


@kernel
def _observe_views(views: Rows, observations: np.ndarray, masks: np.ndarray) -> None:
    flat = observations.reshape(-1)
    for row in range(len(views)):
        seat = np.int64(views[row].observer)
        write_observation(views[row], seat, flat, row * observations.shape[1])
        write_mask(views[row], seat, masks, row * masks.shape[1])


@kernel
def _write_states(rows: Rows, states: np.ndarray) -> None:
    flat = states.reshape(-1)
    for row in range(len(rows)):
        at = row * states.shape[1]
        for seat in range(SEATS):
            spread(flat, at + AT.hands + seat * CARDS, rows[row].held[seat], CARDS)
        _write_public(rows[row], 0, flat, at)


def observe_game(game: Game, seat: int) -> tuple[np.ndarray, np.ndarray]:
    """The observation and mask of a seat, which must be an int from 0 to 3."""
    observation = np.empty(SIZES[game.rules.game], np.float32)
    mask = np.empty(game.rules.action_count, np.int8)
    _observe_first(game._rows, seat, observation, mask)
    return observation, mask


def observe_views(views: Views) -> tuple[np.ndarray, np.ndarray]:
    observations = np.empty((len(views), SIZES[views.rules.game]), np.float32)
    masks = np.empty((len(views), views.rules.action_count), np.int8)
    _observe_views(views.rows, observations, masks)
    return observations, masks


def _states(game: str, rows: Rows) -> np.ndarray:
    states = np.empty((len(rows), SIZES[game]), np.float32)
    _write_states(rows, states)
    return states


def game_state(game: Game) -> np.ndarray:
    return _states(game.rules.game, game._rows)[0]


def table_states(tables: Tables) -> np.ndarray:
    return _states(tables.rules.game, tables.rows)
