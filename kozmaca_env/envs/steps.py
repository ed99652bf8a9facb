"""What `step` accepts, and what it says about the rest."""

import operator
import reprlib
import warnings
from typing import Any

import numpy as np
from gymnasium.error import ResetNeeded

from kozmaca_env.base.errors import IllegalAction, KozmacaError
from kozmaca_env.core.batch import Batch

_INTEGERS = frozenset([int, np.int64, np.int32])  # the usual types; a bool is not one


class NoEpisode(KozmacaError, ResetNeeded):
    """The environment must be reset first."""

    def __init__(self, message: str = "no episode is in progress: call reset() first") -> None:
        super().__init__(message)


def action_number(action: Any, count: int) -> int:
    """A member of Discrete(count), from an int, a NumPy integer or an array that holds one."""
    number = -1
    if type(action) in _INTEGERS:
        number = operator.index(action)
    elif isinstance(action, int) or hasattr(action, "__array__"):
        array = np.asarray(action)
        if array.size == 1 and array.dtype.kind in "iu":
            number = array.item()
    if 0 <= number < count:
        return number
    shown = "a huge number" if number.bit_length() > 200 else reprlib.repr(action)
    raise KozmacaError(f"an action must be a whole number from 0 to {count - 1}, not {shown}")


def warn_replaced(reason: KozmacaError) -> None:
    warnings.warn(
        f"an illegal action was replaced by the lowest legal one ({reason}). Further ones are"
        ' only counted, in info["illegal_actions"]. Choose from the action mask, or pass'
        ' illegal="raise" to stop at the first.',
        stacklevel=2,
    )


def replace_illegal(
    tables: Batch, index: np.ndarray, actions: np.ndarray, masks: np.ndarray, warn: bool
) -> np.ndarray:
    """Put the lowest legal action for each masked one at these tables. Gives those tables."""
    illegal = masks[np.arange(len(index)), actions] == 0
    if illegal.any():
        if warn:
            try:
                tables.legal(actions, index)
            except IllegalAction as foul:
                warn_replaced(foul)
        actions[illegal] = masks[illegal].argmax(axis=1)
    return index[illegal]
