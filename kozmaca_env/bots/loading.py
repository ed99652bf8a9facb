"""From a name, a file or "module:factory" to a bot."""

import importlib
import inspect
import os
import re
import sys
from typing import Any

from kozmaca_env.bots.adapters import ObjectBot
from kozmaca_env.bots.base import Bot
from kozmaca_env.bots.uniform import RandomBot
from kozmaca_env.checks import did_you_mean, one_of, seed_or_fresh
from kozmaca_env.errors import BotError
from kozmaca_env.rules import GAMES

LEVELS = ("easy", "normal", "hard")
NAMES = ("random", "heuristic", *LEVELS, "expert")

_FACTORY = re.compile(r"([^\W\d][\w.]*):([^\W\d]\w*)")


def load_bot(bot: Any, game: str = "kozmaca", seed: int | None = None) -> Bot:
    game = one_of("game", game, GAMES)
    if not isinstance(bot, str | os.PathLike):
        return _as_bot(bot, type(bot).__name__)
    seed = seed_or_fresh(seed)
    if bot == "random":
        return RandomBot(seed)
    if bot == "heuristic":
        from kozmaca_env.bots.heuristic import HeuristicBot

        return HeuristicBot()
    if isinstance(bot, str) and (found := _FACTORY.fullmatch(bot)):
        return _from_factory(*found.groups(), game=game, seed=seed)
    raise BotError(f"no bot is named {str(bot)!r}{did_you_mean(str(bot), NAMES)}")


def _as_bot(player: Any, name: str) -> Bot:
    if isinstance(player, Bot) and type(player)._choose is not Bot._choose:
        return player
    if isinstance(player, type) or not (hasattr(player, "act") or hasattr(player, "act_many")):
        raise BotError(
            f"{name} is not a bot: it needs `act(view)` or `act_many(views)`."
            " `policy_bot` makes one from a function"
        )
    return ObjectBot(player, name)


def _from_factory(module: str, attribute: str, **offered: Any) -> Bot:
    """Call the factory with whichever of `game` and `seed` it takes."""
    name = f"{module}:{attribute}"
    if os.getcwd() not in sys.path:  # an installed command does not search the user's folder
        sys.path.append(os.getcwd())
    try:
        factory = getattr(importlib.import_module(module), attribute)
        takes = inspect.signature(factory).parameters
        takes_any = any(each.kind is each.VAR_KEYWORD for each in takes.values())
        player = factory(**{k: v for k, v in offered.items() if takes_any or k in takes})
    except Exception as error:
        raise BotError(f"cannot load bot {name}: {type(error).__name__}: {error}") from error
    return _as_bot(player, name)
