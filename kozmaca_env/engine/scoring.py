"""Points for a hand, running scores, and the end of a game."""

from kozmaca_env.base.cards import SEATS
from kozmaca_env.engine.jit import inner
from kozmaca_env.engine.state import HAND_OVER, NONE, Table


@inner
def hand_points(table: Table, seat: int) -> int:
    """The seat's points if the hand ended with the tricks taken so far."""
    tricks = table.tricks[seat] + 0
    if table.partnership:
        return tricks + table.tricks[(seat + 2) % SEATS]
    if table.declarer == NONE:
        return tricks
    if seat == table.declarer:
        return tricks if tricks >= table.bid else -table.bid
    return -table.bid if table.no_trick_penalty and tricks == 0 else tricks


@inner
def score(table: Table, seat: int) -> int:
    """The seat's total. Koz Maça pays at each trick, Batak at the end of the hand."""
    running = table.phase < HAND_OVER and not table.bidding
    return table.totals[seat] + (hand_points(table, seat) if running else 0)


@inner
def best_total(table: Table) -> int:
    return max(max(table.totals[0], table.totals[1]), max(table.totals[2], table.totals[3]))


@inner
def leading_seats(table: Table) -> int:
    """How many seats have the highest total."""
    best, count = best_total(table), 0
    for seat in range(SEATS):
        count += table.totals[seat] == best
    return count


@inner
def decided(table: Table) -> bool:
    """Whether the hand just scored ends the game."""
    if not table.match:
        return True
    if table.play_on and leading_seats(table) > (2 if table.partnership else 1):
        return False
    if table.bidding:
        return best_total(table) >= table.target
    return table.hands_played >= table.hands
