"""The networks that all recipes share, so that the baseline table compares the libraries."""

from pathlib import Path

import numpy as np
import torch
from safetensors import safe_open
from safetensors.torch import load_file, save_file
from torch import Tensor, nn

from kozmaca_env import Bot, observation_layout, policy_bot

SUITS, RANKS, CARDS = 4, 13, 52
SPADES = 3


def observation_size(game: str) -> int:
    return max(field.stop for field in observation_layout(game).values())


def mlp(inputs: int, outputs: int, width: int = 128) -> nn.Module:
    last = nn.Linear(width, outputs)
    nn.init.normal_(last.weight, std=0.001)  # a first policy that is close to uniform
    nn.init.zeros_(last.bias)
    return nn.Sequential(
        nn.Linear(inputs, width), nn.ReLU(), nn.Linear(width, width), nn.ReLU(), last
    )


class CardNetwork(nn.Module):
    """Scores each card in hand with the same weights, so a lesson about one card serves for all.

    Most of the observation is planes of 52 values: the hand, the trick and so on. A card is
    described by each plane's value at that card, above it, and in its whole suit.
    """

    def __init__(self, game: str, actions: int, width: int = 64) -> None:
        super().__init__()
        fields, size = observation_layout(game), observation_size(game)
        self.of_cards = [at for at in fields.values() if (at.stop - at.start) % CARDS == 0]
        self.of_table = [at for at in fields.values() if at not in self.of_cards]
        self.planes = sum(at.stop - at.start for at in self.of_cards) // CARDS
        self.playable = [fields[name] for name in ("hand", "dummy_cards") if name in fields]
        self.trump_at = fields.get("trump")
        self.table = nn.Linear(size - self.planes * CARDS + 2 * self.planes, width)
        self.card = nn.Linear(3 * self.planes + 2, width)
        self.score = nn.Sequential(
            nn.ReLU(), nn.Linear(width, width // 2), nn.ReLU(), nn.Linear(width // 2, 1)
        )
        nn.init.zeros_(self.score[-1].weight)  # so that every preference it shows was learned
        # The passes, bids and choices of trumps.
        self.others = mlp(size, actions - CARDS, 32) if actions > CARDS else None

    def forward(self, observations: Tensor) -> Tensor:
        flat = observations.reshape(-1, observations.shape[-1])
        planes = torch.cat([flat[:, at] for at in self.of_cards], 1)
        rest = torch.cat([flat[:, at] for at in self.of_table], 1)
        by_card = planes.unflatten(1, (self.planes, SUITS, RANKS)).movedim(1, 3).contiguous()
        up_to = by_card.cumsum(2)
        lengths = up_to[:, :, -1]
        if self.trump_at is None:
            trump = torch.eye(SUITS, device=flat.device)[SPADES].expand(len(flat), SUITS)
        else:
            trump = flat[:, self.trump_at]
        counts = lengths.sum(1) / RANKS, (lengths * trump[..., None]).sum(1) / 4
        table = self.table(torch.cat([rest, *counts], 1))

        held = sum(flat[:, at] for at in self.playable).flatten().nonzero()[:, 0]  # 52 * row + card
        length = lengths.flatten(0, 1).index_select(0, held // RANKS)
        features = (
            by_card.flatten(0, 2).index_select(0, held),
            (length - up_to.flatten(0, 2).index_select(0, held)) / 2,
            length / 4,
            trump.flatten()[held // RANKS, None],
            held[:, None] % RANKS / 6 - 1,
        )
        hidden = self.card(torch.cat(features, 1)) + table.index_select(0, held // CARDS)
        scores = flat.new_zeros(len(flat) * CARDS).index_copy(0, held, self.score(hidden)[:, 0])
        scores = scores.view(len(flat), CARDS)
        if self.others:
            scores = torch.cat([scores, self.others(flat)], 1)
        return scores.reshape(*observations.shape[:-1], scores.shape[1])


def make_network(kind: str, game: str, actions: int) -> nn.Module:
    """A module from observations (..., size) to one score for each action."""
    return CardNetwork(game, actions) if kind == "cards" else mlp(observation_size(game), actions)


def masked(scores: Tensor, masks: Tensor) -> Tensor:
    return scores.masked_fill(masks == 0, -1e8)  # with -inf the entropy would be NaN


def movers_scores(network: nn.Module, observations: Tensor, masks: Tensor) -> Tensor:
    """Scores with a last column for `wait`. Seats that can only wait are spared the network."""
    moving = ~masks[..., -1]
    scores = nn.functional.pad(network(observations[moving]), (0, 1))
    return scores.new_zeros(masks.shape).index_put((moving,), scores)


def greedy_bot(network: nn.Module, name: str) -> Bot:
    """The bot that makes the legal action with the best score."""

    @torch.no_grad()
    def act(observations: np.ndarray, masks: np.ndarray) -> np.ndarray:
        scores = network(torch.from_numpy(observations))[:, : masks.shape[1]]  # less `wait`
        return masked(scores, torch.from_numpy(masks)).argmax(1).numpy()

    return policy_bot(act, name)


def save_network(network: nn.Module, game: str, path: Path) -> None:
    kind = "cards" if isinstance(network, CardNetwork) else "mlp"
    actions = network(torch.zeros(1, observation_size(game))).shape[1]
    about = {"kind": kind, "game": game, "actions": str(actions)}
    save_file(network.state_dict(), path, about)


def recipe_bot(folder: str | Path) -> Bot:
    """The bot that a recipe left in its `--out` folder."""
    path = Path(folder, "policy.safetensors")
    with safe_open(path, "pt") as file:
        about = file.metadata()
    network = make_network(about["kind"], about["game"], int(about["actions"]))
    network.load_state_dict(load_file(path))
    return greedy_bot(network, Path(folder).name)


load_policy = recipe_bot  # its name in the first release, which users' own files import
