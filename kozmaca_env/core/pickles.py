"""Rows in pickles: plain fields by name under a version, so that the row is free to change."""

from typing import Any

from kozmaca_env.core.rows import POSITION, blank_rows
from kozmaca_env.engine.state import Rows
from kozmaca_env.games.rules import Rules, check_pickle_version

VERSION = 1


def plain_fields(rows: Rows, as_lists: bool) -> dict[str, Any]:
    """Each field of the positions, as lists or as an ordinary array."""
    return {name: rows[name].tolist() if as_lists else rows[name].copy() for name in POSITION}


def rows_of(rules: Rules, fields: dict[str, Any]) -> Rows:
    rows = blank_rows(rules, len(fields["turn"]))
    for name in POSITION if len(rows) else ():
        rows[name] = fields[name]
    return rows


def packed(rules: Rules, rows: Rows, **others: Any) -> dict[str, Any]:
    fields = plain_fields(rows, as_lists=len(rows) == 1)
    return {"version": VERSION, "rules": rules, "fields": fields, **others}


def unpacked(state: dict[str, Any]) -> tuple[Rules, Rows]:
    check_pickle_version(state, VERSION)
    return state["rules"], rows_of(state["rules"], state["fields"])
