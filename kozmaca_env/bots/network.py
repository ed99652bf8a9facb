"""The networks' forward pass in NumPy. `kozmaca_training.network` is its twin in torch.

One set of weights reads every suit. Each block pools the suits into a context (the first suit
apart, the other three summed) and hands the context back to each suit.
"""

from collections.abc import Callable
from typing import Annotated

import numpy as np
from pydantic import BaseModel, ConfigDict, Field

from kozmaca_env.base.cards import SEATS, SUITS
from kozmaca_env.bots.features import COMMON, Inputs, critic_inputs, policy_inputs, suit_inputs
from kozmaca_env.bots.slots import CALL_OPTIONS, CARD_MEMORY, SUIT_OPTIONS
from kozmaca_env.engine.state import Rows

Weights = dict[str, np.ndarray]

SIDE_SUIT_SCALE = 0.5  # keeps the sum of three suits about as large as one
_CHUNK = 256  # rows at a time, so that the activations stay in the processor's cache


class Shape(BaseModel):
    model_config = ConfigDict(extra="forbid", strict=True, frozen=True)

    width: Annotated[int, Field(ge=4, le=1024)] = 64  # of each suit
    context: Annotated[int, Field(ge=4, le=2048)] = 128
    blocks: Annotated[int, Field(ge=1, le=8)] = 2


def layers(shape: Shape, memory: int | None) -> dict[str, tuple[int, int, bool]]:
    """(outputs, inputs, has a bias) for each layer of a policy, or with no memory of a critic."""
    width, context, critic = shape.width, shape.context, memory is None
    found = {
        "suit": (width, suit_inputs(CARD_MEMORY if memory is None else memory), True),
        "common": (width + context, COMMON.end, False),
    }
    for block in range(shape.blocks):
        found[f"pool{block}"] = (context, 2 * width + context, True)
        found[f"think{block}"] = (context, context, True)
        if not (critic and block == shape.blocks - 1):  # a critic answers from the context alone
            found[f"share{block}"] = (2 * width, context, True)
            found[f"read{block}"] = (width, width, False)
            found[f"write{block}"] = (width, width, False)
    if critic:
        return found | {"points": (SEATS, context, True)}
    return found | {"calls": (CALL_OPTIONS, context, True), "cards": (SUIT_OPTIONS, width, True)}


def weight_shapes(shape: Shape, memory: int | None) -> dict[str, tuple[int, ...]]:
    shapes: dict[str, tuple[int, ...]] = {}
    for name, (outputs, inputs, biased) in layers(shape, memory).items():
        shapes[f"{name}.weight"] = (outputs, inputs)
        if biased:
            shapes[f"{name}.bias"] = (outputs,)
    return shapes


def _relu(values: np.ndarray) -> np.ndarray:
    return np.maximum(values, 0, out=values)


class _Network:
    def __init__(self, shape: Shape, weights: Weights) -> None:
        self._shape = shape
        self._weights = {
            name: np.ascontiguousarray(array.T, np.float32) for name, array in weights.items()
        }

    def _layer(self, name: str, values: np.ndarray) -> np.ndarray:
        out = values.reshape(-1, values.shape[-1]) @ self._weights[f"{name}.weight"]
        if (bias := self._weights.get(f"{name}.bias")) is not None:
            out += bias
        return out.reshape(*values.shape[:-1], out.shape[-1])

    def _body(self, inputs: Inputs) -> tuple[np.ndarray, np.ndarray]:
        width, layer = self._shape.width, self._layer
        common, suits = layer("common", inputs.common), layer("suit", inputs.suits)
        suits += common[:, :width]
        suits, context = _relu(suits), common[:, width:]
        for block in range(self._shape.blocks):
            sides = (suits[1] + suits[2] + suits[3]) * SIDE_SUIT_SCALE
            pooled = layer(f"pool{block}", np.concatenate([suits[0], sides, context], axis=1))
            context = context + layer(f"think{block}", _relu(pooled))
            if f"share{block}.weight" in self._weights:
                shared = layer(f"share{block}", np.maximum(context, 0))
                read = layer(f"read{block}", suits)
                read[0] += shared[:, :width]
                read[1:] += shared[:, width:]
                suits += layer(f"write{block}", _relu(read))
        return suits, _relu(context)


def _in_chunks(function: Callable[[Rows], np.ndarray], rows: Rows) -> np.ndarray:
    starts = range(0, max(1, len(rows)), _CHUNK)
    return np.concatenate([function(rows[start : start + _CHUNK]) for start in starts])


class Policy(_Network):
    def __init__(self, shape: Shape, weights: Weights, memory: int) -> None:
        super().__init__(shape, weights)
        self.memory = memory

    def logits(self, rows: Rows) -> np.ndarray:
        """Shape (n, OPTIONS), unmasked, from what each table's mover knows."""
        return _in_chunks(self._logits, rows)

    def _logits(self, rows: Rows) -> np.ndarray:
        suits, context = self._body(policy_inputs(rows, self.memory))
        cards = self._layer("cards", suits).swapaxes(0, 1).reshape(-1, SUITS * SUIT_OPTIONS)
        return np.concatenate([cards, self._layer("calls", context)], axis=1)


class Critic(_Network):
    def above_par(self, rows: Rows) -> np.ndarray:
        """Shape (n, 4): expected points less `lookahead.par`, seats counted from the mover."""
        return _in_chunks(self._above_par, rows)

    def _above_par(self, rows: Rows) -> np.ndarray:
        return self._layer("points", self._body(critic_inputs(rows))[1])
