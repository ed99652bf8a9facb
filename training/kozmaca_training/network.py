"""The networks in torch: the twin of `kozmaca_env.bots.network`, which declares their layers."""

import numpy as np
import torch
from torch import Tensor, nn

from kozmaca_env.bots.network import SIDE_SUIT_SCALE, Shape, Weights, layers
from kozmaca_env.bots.slots import CALL_OPTIONS

_GAINS = {"common": 0.0, "think": 0.5, "write": 0.5, "points": 0.01, "calls": 0.01, "cards": 0.01}
_RELU_GAIN = 1.4
_NEVER = -1e4  # the logit of an option that is not offered


class Network(nn.ModuleDict):
    """A policy with this memory, which gives logits; or with None a critic, which gives points."""

    def __init__(self, shape: Shape, memory: int | None, seed: int) -> None:
        super().__init__()
        self.shape, self.memory = shape, memory
        generator = torch.Generator().manual_seed(seed)
        for name, (outputs, inputs, biased) in layers(shape, memory).items():
            layer = self[name] = nn.Linear(inputs, outputs, biased)
            gain = _GAINS.get(name.rstrip("0123456789"), _RELU_GAIN)
            nn.init.normal_(layer.weight, std=gain / inputs**0.5, generator=generator)
            if biased:
                nn.init.zeros_(layer.bias)
            if name == "calls":  # start shy of high bids, or the first lesson is never to bid
                layer.bias.data -= torch.arange(CALL_OPTIONS)

    def forward(self, suits: Tensor, common: Tensor) -> Tensor:
        for_suits, context = self["common"](common).split([self.shape.width, self.shape.context], 1)
        suits = (self["suit"](suits) + for_suits).relu_()
        for block in range(self.shape.blocks):
            first, *sides = suits.unbind()
            pooled = [first, (sides[0] + sides[1] + sides[2]) * SIDE_SUIT_SCALE, context]
            thought = self[f"pool{block}"](torch.cat(pooled, 1)).relu_()
            context = context + self[f"think{block}"](thought)
            if f"share{block}" in self:
                for_first, for_sides = self[f"share{block}"](context.relu()).chunk(2, 1)
                shared = torch.stack([for_first, for_sides, for_sides, for_sides])
                read = (self[f"read{block}"](suits) + shared).relu_()
                suits = suits + self[f"write{block}"](read)
        if self.memory is None:
            return self["points"](context.relu()).float()
        cards = self["cards"](suits).transpose(0, 1).flatten(1)
        return torch.cat([cards, self["calls"](context.relu())], 1).float()

    def weights(self) -> Weights:
        return {name: value.cpu().numpy().copy() for name, value in self.state_dict().items()}

    def load(self, weights: Weights) -> None:
        self.load_state_dict(
            {name: torch.from_numpy(array.astype(np.float32)) for name, array in weights.items()}
        )


def masked(logits: Tensor, offered: Tensor) -> Tensor:
    """Take chances from these with `softmax`: `exp` is ten times slower where it underflows."""
    return logits.masked_fill(~offered, _NEVER)
