"""From a name, a file or "module:factory" to a bot."""

import importlib
import inspect
import os
import re
import sys
from pathlib import Path
from typing import Any

from kozmaca_env.base.checks import did_you_mean, one_of, seed_or_fresh, whole_number
from kozmaca_env.base.errors import BadFile, BotError
from kozmaca_env.bots.adapters import ObjectBot
from kozmaca_env.bots.base import Bot
from kozmaca_env.bots.file import BotFile, read_bot
from kozmaca_env.bots.heuristic import HeuristicBot
from kozmaca_env.bots.search import MOST_SAMPLES, SAMPLES, ExpertBot
from kozmaca_env.bots.trained import TrainedBot
from kozmaca_env.bots.uniform import RandomBot
from kozmaca_env.games.rules import GAMES
from kozmaca_env.storage.resources import data_path

LEVELS = ("easy", "normal", "hard")
NAMES = ("random", "heuristic", *LEVELS, "expert")

_FACTORY = re.compile(r"([^\W\d][\w.]*):([^\W\d]\w*)")


def load_bot(bot: Any, game: str = "kozmaca", seed: int | None = None) -> Bot:
    """A bot by name, from a bot file, from "module:factory", or from an object that can `act`.

    The names are "random", "heuristic", "easy", "normal", "hard", "expert" and "expert:SAMPLES".
    The same `seed` repeats a bot's random choices.
    """
    game = one_of("game", game, GAMES)
    if not isinstance(bot, str | os.PathLike):
        return _as_bot(bot, type(bot).__name__)
    seed = seed_or_fresh(seed)
    if bot == "random":
        return RandomBot(seed)
    if bot == "heuristic":
        return HeuristicBot()
    if isinstance(bot, str) and bot.partition(":")[0] == "expert":
        return _expert(bot, game, seed)
    if isinstance(bot, str) and (found := _FACTORY.fullmatch(bot)) and not os.path.exists(bot):
        return _from_factory(*found.groups(), game=game, seed=seed)
    return TrainedBot(str(bot), _read_for(bot, game), seed)


def bot_path(bot: str | os.PathLike[str], game: str) -> Path:
    """The file of a shipped level, or the path as given."""
    if bot in LEVELS:
        return data_path("checkpoints", game, f"{bot}.safetensors")
    path = Path(os.path.expanduser(bot))
    if len(path.parts) <= 1 and not path.suffix and not os.path.isfile(path):
        raise BotError(
            f"no bot is named {str(bot)!r}{did_you_mean(str(bot).lower(), NAMES)}:"
            f" give one of {', '.join(NAMES)}, a bot file, or module:factory"
        )
    return path


def _read_for(bot: str | os.PathLike[str], game: str) -> BotFile:
    file = read_bot(bot_path(bot, game))
    if file.about.game != game:
        raise BadFile(f"{bot} is a bot for {file.about.game}, not for {game}")
    return file


def _expert(name: str, game: str, seed: int) -> Bot:
    _, colon, budget = name.partition(":")
    asked = int(budget) if re.fullmatch("[0-9]{1,9}", budget) else budget
    samples = whole_number("expert's samples", asked, 1, MOST_SAMPLES) if colon else SAMPLES
    return ExpertBot(name, _read_for("hard", game), samples, seed)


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
