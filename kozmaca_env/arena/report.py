"""Results as text for a person."""

from __future__ import annotations

import io
from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING

from rich import box
from rich.console import Console
from rich.table import Column, Table
from rich.text import Text

from kozmaca_env.arena.defaults import BENCHMARK_DEALS

if TYPE_CHECKING:  # the results import this module to print themselves
    from kozmaca_env.arena.results import (
        ArenaResult,
        BenchmarkResult,
        Comparison,
        Contracts,
        Pairing,
    )

# Wider than any table: a terminal may wrap a line, but no name or figure is ever cut short.
_WIDTH = 10_000


def _table(headings: Sequence[str], rows: Iterable[Sequence[object]], names: int = 1) -> str:
    """The first `names` columns stand left, and the figures right."""
    columns = (
        Column(Text(heading), justify="left" if number < names else "right")
        for number, heading in enumerate(headings)
    )
    table = Table(*columns, box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False)
    for row in rows:
        table.add_row(*(Text(str(cell)) for cell in row))
    stream = io.StringIO()
    Console(file=stream, width=_WIDTH, force_terminal=False, force_jupyter=False).print(table)
    return "\n".join(line.rstrip() for line in stream.getvalue().splitlines())


def _duration(seconds: float) -> str:
    if seconds < 1e-3:
        return f"{seconds * 1e6:.1f} us"
    return f"{seconds * 1e3:.1f} ms"


def arena_report(result: ArenaResult) -> str:
    entrants = [*result.bots, *([result.partner] if result.partner else [])]
    sections = [
        _arena_heading(result),
        _pairings(result),
        _cross_table(result) if len(result.bots) > 2 else "",
        _contracts(result) if result.pairings[0].bot_contracts else "",
        _table(
            ("bot", "version", "moves", "CPU a move"),
            (
                (bot.name, bot.version, f"{bot.moves:,}", _duration(bot.cpu_seconds_a_move))
                for bot in entrants
            ),
            names=2,
        ),
        _swings(result),
    ]
    return "\n\n".join(section for section in sections if section)


def _arena_heading(result: ArenaResult) -> str:
    played = f"{result.deals:,} duplicate deals"
    if result.matches:
        played += f" and {result.matches:,} duplicate matches"
    lines = [f"{result.game}: {played}, seed {result.seed}, 95% intervals"]
    if result.house_rules:
        rules = (f"{name} = {value}" for name, value in result.house_rules.items())
        lines.append(f"House rules: {', '.join(rules)}")
    if result.partner:
        lines.append(f"The bot sits across from {result.partner.name}, against two opponents.")
    elif result.game != "kozmaca":
        even = "; an even contest wins 25% of matches" if result.matches else ""
        lines.append(f"The bot sits alone against three opponents{even}.")
    return "\n".join([*lines, f"Margin: {result.unit}"])


def _pairings(result: ArenaResult) -> str:
    headings = ["bot", "opponent", "margin", "matches won", "unfinished"]
    unfinished = any(pairing.unfinished_matches for pairing in result.pairings)
    shown = 3 + bool(result.matches) + unfinished
    rows = (
        (row.bot, row.opponent, row.margin, row.win_rate, row.unfinished_matches)[:shown]
        for row in result.pairings
    )
    note = "\nUnfinished: tables that max_deals stopped; nobody won those." if unfinished else ""
    return _table(headings[:shown], rows, names=2) + note


def _cross_table(result: ArenaResult) -> str:
    names = [bot.name for bot in result.bots]
    means = {(row.bot, row.opponent): f"{row.margin.mean:+.3f}" for row in result.pairings}
    rows = ([bot, *(means.get((bot, opponent), "") for opponent in names)] for bot in names)
    return _table(["margin against", *names], rows)


def _contracts(result: ArenaResult) -> str:
    def row(pairing: Pairing, name: str, contracts: Contracts) -> list[str]:
        def counted(part: int, whole: int) -> str:
            return f"{part:,} ({part / whole:.0%})" if whole else "0"

        return [
            f"{pairing.bot} v {pairing.opponent}",
            name,
            counted(contracts.declared, contracts.hands),
            counted(contracts.made, contracts.declared),
            counted(contracts.down, contracts.declared),
            f"{contracts.mean_bid:.2f}" if contracts.mean_bid else "",
        ]

    rows = (
        row(pairing, name, contracts)
        for pairing in result.pairings
        for name, contracts in (
            (pairing.bot, pairing.bot_contracts),
            (pairing.opponent, pairing.opponent_contracts),
        )
        if contracts
    )
    passed = sum(pairing.passed_out for pairing in result.pairings)
    table = _table(("pairing", "declarer", "declared", "made", "down", "mean bid"), rows, names=2)
    return f"{table}\nPassed out, and counted as 0: {passed:,} hands"


def _swings(result: ArenaResult) -> str:
    rows = [
        (
            f"{row.bot} v {row.opponent}",
            "\n".join(swing.records),
            swing.deal,
            f"{swing.margin:+.2f}",
        )
        for row in result.pairings
        for swing in row.swings
    ]
    return _table(("swings", "records", "deal", "margin"), rows, names=2) if rows else ""


def benchmark_report(result: BenchmarkResult) -> str:
    heading = (
        f"{result.bot.name} on {result.environment}: protocol {result.protocol}, "
        f"{result.deals:,} duplicate deals, 95% intervals\nMargin: {result.unit}"
    )
    if result.deals != BENCHMARK_DEALS:
        heading += f"\nA quick look: the protocol's scores take {BENCHMARK_DEALS:,} deals."
    rows = [(trial.title, trial.opponent_version, trial.margin) for trial in result.trials]
    against = sum(not trial.beside for trial in result.trials)
    rows.insert(against, (f"overall (mean of these {against})", "", result.overall))
    table = _table(("", "version", "margin"), rows, names=2)
    return f"{heading}\n\n{table}\n\nCPU a move: {_duration(result.bot.cpu_seconds_a_move)}"


def comparison_report(comparison: Comparison) -> str:
    methods = comparison.methods
    rows: list[Sequence[object]] = [
        ["training seeds", *(method.seeds for method in methods)],
        ["overall", *(method.overall for method in methods)],
        *([title, *(method.margins[title] for method in methods)] for title in methods[0].margins),
    ]
    text = (
        f"{comparison.environment}: protocol {comparison.protocol}, {comparison.deals:,} "
        f"duplicate deals, 95% intervals\nMargin: {comparison.unit}\n\n"
        + _table(["", *(method.label for method in methods)], rows)
    )
    if any(method.seeds == 1 for method in methods):
        text += (
            "\n\nWith one seed, an interval shows the luck of the deals but not that of training."
            "\nResults with the same label count as seeds of one method."
        )
    return text
