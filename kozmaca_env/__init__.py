"""Koz Maça and Batak for reinforcement learning. Only the names in `__all__` are public."""

from importlib import import_module as _import_module
from typing import TYPE_CHECKING

from kozmaca_env._released import keep_released_paths as _keep_released_paths
from kozmaca_env.base.cards import action_text
from kozmaca_env.base.errors import IllegalAction, KozmacaError
from kozmaca_env.base.notation import parse_action
from kozmaca_env.bots.adapters import policy_bot
from kozmaca_env.bots.base import Bot
from kozmaca_env.bots.loading import load_bot
from kozmaca_env.bots.vector import VectorGame
from kozmaca_env.core.game import Game
from kozmaca_env.core.view import View
from kozmaca_env.envs.aec import env
from kozmaca_env.envs.parallel import parallel_env
from kozmaca_env.envs.registry import register_environments as _register_environments
from kozmaca_env.envs.sb3 import sb3_vec_env
from kozmaca_env.storage.files import read_rules
from kozmaca_env.storage.record import load_record, save_record

__all__ = [
    "Bot",
    "Game",
    "IllegalAction",
    "KozmacaError",
    "VectorGame",
    "View",
    "action_text",
    "compare_benchmarks",
    "env",
    "load_bot",
    "load_record",
    "parallel_env",
    "parse_action",
    "policy_bot",
    "read_rules",
    "run_arena",
    "run_benchmark",
    "save_record",
    "sb3_vec_env",
]

_keep_released_paths()
_register_environments()

# The arena loads on first use: an environment's worker process should not pay for it.
_ARENA = {"run_arena": "contest", "run_benchmark": "benchmark", "compare_benchmarks": "comparison"}

if TYPE_CHECKING:
    from kozmaca_env.arena.benchmark import run_benchmark
    from kozmaca_env.arena.comparison import compare_benchmarks
    from kozmaca_env.arena.contest import run_arena
else:

    def __getattr__(name: str) -> object:
        if name not in _ARENA:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        return getattr(_import_module(f"kozmaca_env.arena.{_ARENA[name]}"), name)

    def __dir__() -> list[str]:
        return sorted({*globals(), *_ARENA})
