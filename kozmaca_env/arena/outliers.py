"""Outlier deals: those on which two bots did most differently, and their records."""

from pathlib import Path

import numpy as np

from kozmaca_env.arena.deals import evaluation_deals
from kozmaca_env.arena.duplicate import BOT, Outcome, Piece
from kozmaca_env.arena.figures import Swing
from kozmaca_env.base.errors import BadFile
from kozmaca_env.core.game import Game
from kozmaca_env.core.rows import actions_of
from kozmaca_env.storage.record import save_record


def check_folder(folder: str | Path) -> None:
    """Make the folder before the play begins, and keep the records of two runs apart."""
    try:
        Path(folder).mkdir(parents=True, exist_ok=True)
    except (OSError, ValueError) as error:
        raise BadFile(f"cannot make the folder {folder}: {error}") from None
    if any(Path(folder).glob("*-deal-*.json")):
        raise BadFile(f"{folder} holds the records of another run: name a new folder")


def outlier_deals(
    piece: Piece, dealt: Outcome, count: int, folder: str | Path | None
) -> list[Swing]:
    """The deals with the largest margins, either way, saved in the folder if there is one."""
    margins = dealt.margins(piece.rules)
    return [
        Swing(
            deal=number,
            margin=margins[number],
            records=[] if folder is None else _save(folder, piece, dealt, number),
        )
        for number in np.argsort(-np.abs(margins), kind="stable")[:count].tolist()
    ]


def _save(folder: str | Path, piece: Piece, dealt: Outcome, number: int) -> list[str]:
    """A record of each seating of one deal."""
    rules, (bot, opponent) = piece.rules, (index + 1 for index in piece.lineup[:2])
    (deal,), (dealer,) = evaluation_deals(piece.series, range(number, number + 1), rules.ranks)
    paths = []
    for seating, hand in zip(dealt.seatings, dealt.hands[number], strict=True):
        game = Game(rules.game, seed=0, deal=deal.tolist(), dealer=int(dealer), **rules.house_rules)
        for action in actions_of(hand):
            game.play(action)
        seats = "".join(map(str, np.flatnonzero(seating == BOT)))
        paths.append(str(Path(folder, f"{bot}v{opponent}-deal-{number}-seat-{seats}.json")))
        save_record(game, paths[-1])
    return paths
