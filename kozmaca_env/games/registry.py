"""The games that exist, in the order in which they are listed everywhere."""

from collections.abc import Callable, Mapping
from types import MappingProxyType
from typing import Any

from kozmaca_env.base.checks import one_of, spelled
from kozmaca_env.base.errors import KozmacaError
from kozmaca_env.games.spec import GameSpec

_SPECS: dict[str, GameSpec] = {}
_LISTENERS: list[Callable[[GameSpec], None]] = []

GAMES: Mapping[str, GameSpec] = MappingProxyType(_SPECS)


def register(spec: GameSpec) -> GameSpec:
    """Add a game. Registering the same spec again does nothing."""
    if spec in _SPECS.values():
        return spec
    for other in _SPECS.values():
        if spelled(spec.name, [other.name]) == other.name or spec.env_id == other.env_id:
            raise KozmacaError(f"game {spec.name!r} has the name or env_id of {other.name!r}")
    _SPECS[spec.name] = spec
    for listener in _LISTENERS:
        listener(spec)
    return spec


def for_each_game(listener: Callable[[GameSpec], None]) -> None:
    """Call `listener` with every game, now and whenever another is registered."""
    _LISTENERS.append(listener)
    for spec in _SPECS.values():
        listener(spec)


def game_name(text: Any) -> str:
    """A game's name in its clean spelling. Raises, naming the games."""
    return one_of("game", spelled(text, GAMES), list(GAMES))
