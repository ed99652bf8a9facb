"""The benchmark's protocol. Any change here that could move a score needs a new PROTOCOL."""

from importlib.metadata import version
from typing import Any

import numpy as np

from kozmaca_env.arena.contest import list_entrants
from kozmaca_env.arena.defaults import BENCHMARK_DEALS
from kozmaca_env.arena.duplicate import BOT, Piece, hand_rules, margin_unit
from kozmaca_env.arena.held_out import EagerBot, StubbornBot
from kozmaca_env.arena.results import BenchmarkResult, Trial
from kozmaca_env.arena.roster import Roster
from kozmaca_env.arena.statistics import estimate
from kozmaca_env.arena.workers import play_all
from kozmaca_env.base.checks import whole_number
from kozmaca_env.base.errors import KozmacaError
from kozmaca_env.envs.registry import ENV_IDS

PROTOCOL = 1
OPPONENTS = ("random", "heuristic", "easy", "normal", "hard")
PARTNERS = ("eager", "stubborn", "hard")


def run_benchmark(
    bot: Any,
    game: str = "kozmaca",
    *,
    label: str | None = None,
    deals: int = BENCHMARK_DEALS,
    workers: int | None = None,
    progress: bool = False,
) -> BenchmarkResult:
    """Score a bot, which is whatever `load_bot` takes, by the fixed protocol.

    Results with one `label` count as training seeds of one method when they are compared. Fewer
    `deals` give a quick look, which does not compare with the full protocol.
    """
    rules = hand_rules(game, {})
    numbers = range(whole_number("deals", deals, 2, BENCHMARK_DEALS))
    if label is not None and not isinstance(label, str):
        raise KozmacaError(f"label must be text, not {type(label).__name__}")
    others: dict[str, Any] = {name: name for name in OPPONENTS}
    if rules.partnership:
        others |= {"eager": EagerBot(), "stubborn": StubbornBot()}
    roster, names = Roster([bot, *others.values()], game), ["", *others]
    lineups: list[tuple[int, ...]] = [(BOT, names.index(name)) for name in OPPONENTS]
    if rules.partnership:
        # A partner's own kind opposes, so zero means "as good a partner for it as its twin".
        lineups += [(BOT, names.index(name), names.index(name)) for name in PARTNERS]
    series = f"kozmaca-benchmark/{PROTOCOL}"
    wholes = [Piece(rules, lineup, series, numbers) for lineup in lineups]
    outcomes = play_all(roster, wholes, workers, progress)
    margins = [outcome.margins(rules) for outcome in outcomes]
    scored = list_entrants(roster, wholes, outcomes)[BOT]
    return BenchmarkResult(
        protocol=PROTOCOL,
        environment=ENV_IDS[game],
        package_version=version("kozmaca"),
        game=game,
        deals=len(numbers),
        unit=margin_unit(rules),
        label=label or scored.name,
        bot=scored,
        # The opponents share their deals, so the deal stays the unit of the interval.
        overall=estimate(np.mean(margins[: len(OPPONENTS)], axis=0)),
        trials=[
            Trial(
                opponent=names[lineup[1]],
                opponent_version=roster.bots[lineup[1]].version,
                beside=len(lineup) > 2,
                margin=estimate(by_deal),
            )
            for lineup, by_deal in zip(lineups, margins, strict=True)
        ],
    )
