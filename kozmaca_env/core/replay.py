"""Rebuilding one seat's view from its own cards and the public actions."""

from collections.abc import Sequence

from kozmaca_env.base.cards import CARDS, SEATS, action_text
from kozmaca_env.base.checks import whole_number, whole_numbers
from kozmaca_env.base.errors import ImpossibleHistory, KozmacaError
from kozmaca_env.core.illegal import foul
from kozmaca_env.core.rows import blank_rows
from kozmaca_env.engine import api
from kozmaca_env.engine.state import PLAY, TRICKS, Rows
from kozmaca_env.games.house_rules import LONGEST_MATCH
from kozmaca_env.games.rules import Rules


def opening_view(
    rules: Rules, seat: int, held: int, dealer: int, scores: Sequence[int] | None, hands_played: int
) -> Rows:
    """The seat's view before the first action of a hand."""
    rows = blank_rows(rules, 1)
    rows["observer"], rows["dealer"], rows["held"][0, seat] = seat, dealer, held
    played = whole_number("hands_played", hands_played, 0, rules.max_deals - 1)
    rows["hands_played"] = rows["deals_played"] = played
    if scores is not None:
        most = TRICKS * LONGEST_MATCH
        given = whole_numbers("scores", scores, (SEATS,))
        totals = [whole_number("a score", n, -most if rules.bidding else 0, most) for n in given]
        if rules.partnership and totals[:2] != totals[2:]:
            raise KozmacaError(f"partners must both show their team's score, not {totals}")
        rows["totals"] = totals
    api.open_hands(rows)
    return rows


def replay(rows: Rows, actions: Sequence[int]) -> None:
    """Make the actions in a view, refusing the first that no deal would allow."""
    for number, action in enumerate(actions, start=1):
        where, table = f"action {number}: ", rows[0]
        mover = int(table["turn"])
        hidden = table["phase"] == PLAY and action < CARDS and mover != table["observer"]
        if hidden:
            if reason := _cannot_hold(rows, mover, action):
                text = action_text(action)
                raise ImpossibleHistory(f"{where}seat {mover} cannot play {text}: {reason}")
            # Alone in a hand any card is legal; what it gives away is checked below.
            table["held"][mover] = 1 << action
        outcome = api.try_action(rows, action)
        if outcome == api.REFUSED:
            raise ImpossibleHistory(str(foul(rows, action, where)))
        if hidden and not api.count_deals(rows):
            raise ImpossibleHistory(
                f"{where}no deal of the unseen cards lets seat {mover} play {action_text(action)},"
                " given what play has shown"
            )
        if outcome == api.ENDED_HAND:
            api.close_hand(rows)


def _cannot_hold(rows: Rows, seat: int, card: int) -> str:
    table = rows[0]
    if table["played_in"][card]:
        return "that card was already played"
    if table["held"][table["observer"]] >> card & 1:
        return f"seat {table['observer']} holds that card"
    if table["ruled_out"][seat] >> card & 1:
        return "holding it would have made one of its earlier cards illegal"
    return ""
