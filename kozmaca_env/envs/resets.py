"""What `reset` accepts: options, seeds and the tables to reset."""

import reprlib
from collections.abc import Mapping
from typing import Any

import numpy as np

from kozmaca_env.base.checks import seed_or_fresh
from kozmaca_env.base.errors import KozmacaError
from kozmaca_env.core.rows import deal_sets, seat_number
from kozmaca_env.games.rules import Rules


def reset_options(options: Any) -> Mapping[str, Any]:
    """What `reset` was given. Unknown keys are let through: PettingZoo's checker sends one."""
    if options is not None and not isinstance(options, Mapping):
        raise KozmacaError(f"options must be a dict, not {reprlib.repr(options)}")
    return options or {}


def arrangement(options: Any, rules: Rules) -> dict[str, Any]:
    """The chosen deal and dealer, checked, by the fields of a row that they set."""
    chosen, fields = reset_options(options), dict[str, Any]()
    if chosen.get("deal") is not None:
        fields["held"] = deal_sets(chosen["deal"], rules.ranks)
    if chosen.get("dealer") is not None:
        fields["dealer"] = seat_number("dealer", chosen["dealer"])
    return fields


def chosen_tables(reset_mask: Any, count: int) -> np.ndarray:
    if reset_mask is None:
        return np.arange(count)
    reset_mask = np.asarray(reset_mask)
    if reset_mask.dtype != bool or reset_mask.shape != (count,):
        raise KozmacaError(f"reset_mask must be {count} booleans")
    return np.flatnonzero(reset_mask)


def checked_seeds(seed: Any, count: int) -> int | dict[int, int] | None:
    """One seed for the batch; or, from a list or array, the seeds by table, without its Nones."""
    if not (isinstance(seed, list | tuple | range) or getattr(seed, "ndim", 0) > 0):
        return None if seed is None else seed_or_fresh(seed)
    if len(seed) != count:
        raise KozmacaError(f"expected one seed or {count}, not {len(seed)}")
    seeds = {table: seed_or_fresh(each) for table, each in enumerate(seed) if each is not None}
    return seeds or None
