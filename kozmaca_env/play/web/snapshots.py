"""What the browser is told. A deal in play is described from your view alone."""

from typing import Any

from kozmaca_env.base.cards import CARDS, NAME_TRUMP, RANKS, SEATS
from kozmaca_env.bots.base import Bot
from kozmaca_env.core.view import View
from kozmaca_env.games.rules import HOUSE_RULES, Rules
from kozmaca_env.play.session import YOU, FinishedDeal, Match, finished_deals, taken_tricks

Json = dict[str, Any]

# Moves that the coach rates this close to its best are not reported as differences.
_CLOSE_POINTS = 0.05
_CLOSE_SHARE_OF_PROBABILITY = 0.8


def rules_in_force(rules: Rules) -> Json:
    """Every house rule that the game has, defaults included."""
    return {name: getattr(rules, name) for name in HOUSE_RULES if rules.game in HOUSE_RULES[name]}


def snapshot(match_id: str, match: Match) -> Json:
    game, view, deals = match.game, match.view(), list(finished_deals(match.game))
    hands_before = deals[-1].hands_before if match.paused else view.hands_played
    return {
        "id": match_id,
        "step": match.step,
        "game": game.rules.game,
        "partnership": game.rules.partnership,
        "bot": match.bot,
        "rules": rules_in_force(game.rules),
        "position": _position(view, hands_before),
        "legal": view.legal_actions(),
        "forbidden": match.forbidden(),
        "sheet": [_sheet_line(index, deal) for index, deal in enumerate(deals)],
        "over": game.is_over,
        "truncated": game.truncated,
        "winners": game.winners,
    }


def review(deal: FinishedDeal, coach: Bot) -> Json:
    """Each position of a finished deal with all cards open, and the coach's word on your moves."""
    views = [deal.view(moves) for moves in range(len(deal.hand.actions) + 1)]
    positions = []
    for view in views:
        played = {card for _, card in view.plays}
        held = [[card for card in cards if card not in played] for cards in deal.hand.deal]
        positions.append(_position(view, deal.hands_before) | {"open": held})
    coach.reseed(0)  # a second look at the hand gives the same verdicts
    moves = [_move(*pair, coach) for pair in zip(views, deal.hand.actions, strict=False)]
    return {"positions": positions, "moves": moves}


def _move(view: View, action: int, coach: Bot) -> Json:
    """The coach judges from what you could see at the time, not from the open cards."""
    candidates = coach.candidates(view) if len(view.legal_actions()) > 1 else []
    yours = next((each for each in candidates if _as_good(view, each.action, action)), None)
    if yours is None:
        differs = bool(candidates)
    elif yours.expected_points is not None and candidates[0].expected_points is not None:
        differs = yours.expected_points < candidates[0].expected_points - _CLOSE_POINTS
    else:
        differs = yours.probability < candidates[0].probability * _CLOSE_SHARE_OF_PROBABILITY
    return {
        "seat": view.turn,
        "action": action,
        "candidates": [candidate._asdict() for candidate in candidates],
        "differs": differs,
    }


def _as_good(view: View, one: int, other: int) -> bool:
    """Whether two legal moves are the same, or touching cards: no card that counts lies between."""
    if max(one, other) >= CARDS or one // RANKS != other // RANKS:
        return one == other
    beaten = {play[1] for play in view.plays if play != view.winning}
    return set(range(min(one, other) + 1, max(one, other))) <= beaten | set(view.cards)


def _position(view: View, hands_before: int) -> Json:
    assert view.seat == YOU
    players = [seat for seat, _ in view.plays]
    taken = taken_tricks(view)
    return {
        "hand": hands_before + 1,
        "dealer": view.dealer,
        "phase": view.phase,
        "turn": view.turn,
        "cards": view.cards,
        "counts": [RANKS - players.count(seat) for seat in range(SEATS)],
        "calls": view.calls,
        "bid": view.bid,
        "declarer": view.declarer,
        "trump": view.trump,
        "trumps_broken": view.trumps_broken,
        "trick": view.trick,
        "winning": view.winning,
        "last_trick": taken[-1]._asdict() if taken else None,
        "last_move": _last_move(view),
        "tricks": view.tricks,
        "scores": view.scores,
    }


def _last_move(view: View) -> tuple[int | None, int] | None:
    if view.actions and view.actions[-1] >= NAME_TRUMP:
        return view.declarer, view.actions[-1]
    return (None, *view.calls, *view.plays)[-1]


def _sheet_line(index: int, deal: FinishedDeal) -> Json:
    return {
        "deal": index,
        "hand": deal.hands_before + 1,
        "passed_out": deal.passed_out,
        "tricks": deal.hand.tricks,
        "points": deal.hand.points,
        "totals": deal.totals,
    }
