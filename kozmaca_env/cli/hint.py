"""`kozmaca hint`: the move API's question, asked on the command line."""

import re
from typing import Annotated

import typer

from kozmaca_env.base.errors import KozmacaError
from kozmaca_env.bots.base import Candidate
from kozmaca_env.bots.loading import load_bot
from kozmaca_env.cli.options import (
    BOT_HELP,
    GameOption,
    JsonOption,
    RulesOption,
    SeedOption,
    house_rules,
)
from kozmaca_env.play.move_request import MoveRequest, answer
from kozmaca_env.play.transcript import candidate_lines
from kozmaca_env.storage.files import validate


def hint(
    cards: Annotated[
        str, typer.Option(metavar="TEXT", help='The 13 cards as dealt, such as "AS QS 7S ...".')
    ],
    dealer: Annotated[int, typer.Option(metavar="SEAT", help="The dealer's seat, 0 to 3.")],
    seat: Annotated[int, typer.Option("--seat", metavar="SEAT", help="The seat to move.")] = 0,
    actions: Annotated[
        str,
        typer.Option(
            metavar="TEXT",
            help='Every call and card of the deal so far, such as "5, pass, pass, pass, hearts".',
            show_default=False,
        ),
    ] = "",
    game: GameOption = "kozmaca",
    bot: Annotated[str, typer.Option("--bot", metavar="BOT", help=f"{BOT_HELP}.")] = "hard",
    rules: RulesOption = None,
    scores: Annotated[
        str | None,
        typer.Option(metavar="A,B,C,D", help="In a match, the totals by seat before this hand."),
    ] = None,
    hands_played: Annotated[
        int | None, typer.Option(metavar="N", help="In a match, the hands finished so far.")
    ] = None,
    seed: SeedOption = None,
    as_json: JsonOption = False,
) -> None:
    """Ask a bot for its move, from one seat's cards and the actions so far."""
    asked = {"game": game, "seat": seat, "dealer": dealer, "cards": cards, "actions": actions}
    standing = {"scores": None if scores is None else _totals(scores), "hands_played": hands_played}
    question = validate(MoveRequest, asked | standing | {"rules": house_rules(rules)}, "bad option")
    reply = answer(question.view(), load_bot(bot, game), seed)
    if as_json:
        print(reply.model_dump_json())
    else:
        candidates = [Candidate(**each.model_dump()) for each in reply.candidates]
        print(reply.text, *candidate_lines(candidates), sep="\n")


def _totals(text: str) -> list[int]:
    try:
        return [int(total) for total in re.split(r"[,;\s]+", text.strip().replace("−", "-"))]
    except ValueError:
        raise KozmacaError(
            f"--scores takes four numbers such as 12,-5,8,20, not {text!r}"
        ) from None
