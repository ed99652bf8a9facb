"""Koz Maça and Batak for reinforcement learning. Only the names in `__all__` are public."""

from kozmaca_env.bots.adapters import policy_bot
from kozmaca_env.bots.base import Bot
from kozmaca_env.bots.loading import load_bot
from kozmaca_env.cards import action_text
from kozmaca_env.envs.aec import env
from kozmaca_env.envs.parallel import parallel_env
from kozmaca_env.envs.registry import register_environments as _register_environments
from kozmaca_env.envs.sb3 import sb3_vec_env
from kozmaca_env.errors import IllegalAction, KozmacaError
from kozmaca_env.game import Game
from kozmaca_env.notation import parse_action
from kozmaca_env.record import load_record, save_record
from kozmaca_env.vector import VectorGame
from kozmaca_env.view import View

__all__ = [
    "Bot",
    "Game",
    "IllegalAction",
    "KozmacaError",
    "VectorGame",
    "View",
    "action_text",
    "env",
    "load_bot",
    "load_record",
    "parallel_env",
    "parse_action",
    "policy_bot",
    "save_record",
    "sb3_vec_env",
]

_register_environments()
