"""Saying which rule forbids an action that the engine has refused."""

from kozmaca_env.base.cards import (
    ACTIONS,
    CARDS,
    NAME_TRUMP,
    PASS,
    RANKS,
    SUIT_NAMES,
    action_text,
    card_name,
    cards_in,
)
from kozmaca_env.base.errors import IllegalAction
from kozmaca_env.engine import api
from kozmaca_env.engine.state import AUCTION, HAND_OVER, NAMING_TRUMP, NONE, PLAY, TRICKS, Rows


def foul(rows: Rows, action: int, where: str = "") -> IllegalAction:
    """The error for an illegal action at the first of these tables."""
    if rows[0]["phase"] >= HAND_OVER:
        return IllegalAction(f"{where}the game is over", "game_over")
    if not 0 <= action < ACTIONS:
        last = (ACTIONS if rows[0]["bidding"] else CARDS) - 1
        return IllegalAction(f"{where}{action} is not an action from 0 to {last}", "not_an_action")
    rule, reason = _broken_rule(rows, action)
    seat = rows[0]["turn"]
    return IllegalAction(f"{where}seat {seat} cannot play {action_text(action)}: {reason}", rule)


def _broken_rule(rows: Rows, action: int) -> tuple[str, str]:
    table = rows[0]
    if table["phase"] == NAMING_TRUMP:
        return "not_a_trump_choice", "the declarer must name trumps"
    if table["phase"] == AUCTION:
        if not PASS < action < NAME_TRUMP:
            return "not_a_call", "the auction is on, so it must bid or pass"
        least = max(table["min_bid"], table["bid"] + 1)
        reason = f"a bid must be at least {least}" if least <= TRICKS else "no bid is above 13"
        return "bid_too_low", reason
    if table["phase"] == PLAY and action >= CARDS:
        return "not_a_card", "it must play a card"
    if not table["held"][table["turn"]] >> action & 1:
        return "not_held", "it does not hold that card"
    if table["led_suit"] == NONE:
        return "trumps_not_broken", "trumps may not be led until they are broken"

    owed = cards_in(api.first_choices(rows)[1])[0] // RANKS
    following = owed == table["led_suit"]
    if action // RANKS != owed:
        if following:
            return "follow_suit", f"it must follow suit with {SUIT_NAMES[owed]}"
        return "must_ruff", f"without {SUIT_NAMES[table['led_suit']]} it must play a trump"
    partners = table["partnership"] and (table["winning_seat"] - table["turn"]) % 2 == 0
    best = card_name(table["winning_card"]) + (", even its partner's" if partners else "")
    if following:
        return "must_beat", f"it must beat the {best}"
    return "must_overruff", f"it must overruff the {best}"
