"""The games, their house rules and the registry."""

from kozmaca_env.games import batak, batak_partners, kozmaca, kozmaca_declared, kozmaca_solo
from kozmaca_env.games.registry import GAMES, for_each_game, game_name, register
from kozmaca_env.games.spec import GameSpec

__all__ = ["GAMES", "GameSpec", "for_each_game", "game_name", "register"]

SHIPPED = tuple(
    register(module.SPEC)
    for module in (kozmaca, kozmaca_solo, batak, kozmaca_declared, batak_partners)
)
