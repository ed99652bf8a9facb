"""The first release's row, frozen: its pickles hold it, and its expert is seeded from its bytes."""

import numpy as np

from kozmaca_env.core.rows import POSITION, blank_rows
from kozmaca_env.engine import state
from kozmaca_env.engine.state import NONE, Rows
from kozmaca_env.games.rules import Rules

RELEASED_TABLE = np.dtype(
    [
        ("stream", "<u8"),
        *((name, "<i8", 4) for name in ("held", "played", "ruled_out")),
        ("trick", "<i8"),
        ("totals", "<i4", 4),
        *((name, "<i4") for name in ("hands_played", "deals_played")),
        *((name, "<i4") for name in ("hands", "target", "max_deals")),
        *((name, "?") for name in ("partnership", "bidding", "match", "play_on", "free_lead")),
        *((name, "?") for name in ("until_passed", "no_trick_penalty")),
        *((name, "i1") for name in ("min_bid", "all_pass", "phase", "dealer", "turn", "trump")),
        ("broken", "?"),
        *((name, "i1") for name in ("led_suit", "winning_card", "winning_seat")),
        ("tricks", "i1", 4),
        *((name, "i1") for name in ("bid", "declarer", "passed", "call_count", "play_count")),
        *((name, "i1", 13) for name in ("calls", "callers")),
        *((name, "i1", 52) for name in ("plays", "players", "played_in")),
        ("observer", "i1"),
        ("spare", "i1", 3),
    ]
)
_FIELDS = [name for name in RELEASED_TABLE.names or () if name != "spare"]
_PHASES = np.array(  # today's number for each of that release's
    [
        state.AUCTION,
        state.NAMING_TRUMP,
        state.PLAY,
        state.HAND_OVER,
        state.FINISHED,
        state.TRUNCATED,
    ]
)
_UNUSED_HANDS = 10  # what `hands` held in a match that ran to a target


def from_released(rules: Rules, data: bytes) -> Rows:
    """Today's rows for that release's, which were played under `rules`."""
    old = np.frombuffer(data, RELEASED_TABLE)
    rows = blank_rows(rules, len(old))
    for name in set(POSITION).intersection(_FIELDS):
        rows[name] = old[name]
    rows["phase"], rows["player"] = _PHASES[old["phase"]], old["turn"]
    rows["dummy"] = rows["bids"] = NONE
    return rows


def to_released(rows: Rows) -> bytes:
    """The bytes that that release held for these rows. What it did not know of is left out."""
    old = np.zeros(len(rows), RELEASED_TABLE)
    for name in _FIELDS:
        old[name] = rows[name]
    old["phase"] = np.searchsorted(_PHASES, rows["phase"])
    old["hands"][rows["hands"] == 0] = _UNUSED_HANDS
    return old.tobytes()
