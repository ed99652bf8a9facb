"""Threads for the bots to think in."""

import asyncio
import logging
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

from kozmaca_env.base.errors import BotError
from kozmaca_env.bots.base import Bot
from kozmaca_env.play.catalogue import Lineup

T = TypeVar("T")

_THREADS_A_BOT = 2

_log = logging.getLogger("kozmaca")


class Workers:
    """Each bot has threads and a queue of its own, so a slow one delays only its own callers."""

    def __init__(self, lineup: Lineup) -> None:
        self.lineup = lineup
        self._pools = {name: ThreadPoolExecutor(_THREADS_A_BOT) for name in lineup.names()}

    async def ask(self, name: str, game: str, question: Callable[[Bot], T]) -> T:
        def think() -> T:
            try:
                return question(self.lineup.bot(name, game))
            except Exception as error:
                # The cause may quote the bot's cards, so it goes to the console and not the page.
                _log.error("bot %s failed: %s", name, error, exc_info=type(error) is not BotError)
                raise BotError(f"bot {name} failed; the server's console says why") from None

        pool = self._pools[self.lineup.check(name, game)]
        return await asyncio.get_running_loop().run_in_executor(pool, think)

    def stop(self) -> None:
        for pool in self._pools.values():
            pool.shutdown(wait=False, cancel_futures=True)
