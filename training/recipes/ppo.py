"""PPO in self-play on `VectorGame`, in one file to copy and change. It needs only torch.

    python ppo.py --game kozmaca --cpu-minutes 2

It writes ppo-GAME.pt, and `kozmaca benchmark ppo:bot` then scores that file.
"""

import argparse
import time
from pathlib import Path
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn
from torch.distributions import Categorical

from kozmaca_env import GAMES, Bot, VectorGame, observation_layout, policy_bot, run_arena

TABLES, MOVES = 192, 52  # for each update
EPOCHS, MINIBATCH = 1, 384
LEARNING_RATE, ENTROPY = 3e-3, 0.05  # both fall to zero over the run
LAMBDA, CLIP = 0.85, 0.2
WIDTH = 48

SEATS, SUITS, RANKS, CARDS = 4, 4, 13, 52
SPADES = 3
PLANES = 6  # four seats' cards, the winning card, the legal cards


class Inputs(NamedTuple):
    suits: Tensor  # (n, 4, PLANES * 13 + 2); the last two say whether it was led, and is trumps
    table: Tensor  # (n, size): the fields that are not about cards or suits
    slots: Tensor  # (n, 4, 13): for each card, how many live cards outrank it


class Encoder:
    """Ranks each suit's cards among those still live, so the best one left has always slot 0."""

    def __init__(self, game: str) -> None:
        self.at = observation_layout(game)
        rest = [
            torch.arange(at.start, at.stop)
            for name, at in self.at.items()
            if (at.stop - at.start) % CARDS and name not in ("trump", "led_suit")
        ]
        self.rest = torch.cat(rest)

    def __call__(self, observations: Tensor, masks: Tensor, hands: Tensor | None = None) -> Inputs:
        """What the mover knows; or with the four `hands`, counted from the mover, everything."""
        count = len(observations)

        def field(name: str, *shape: int) -> Tensor:
            return observations[:, self.at[name]].view(count, *shape)

        if hands is None:
            possible = field("may_hold", SEATS - 1, CARDS)
            shares = possible / possible.sum(1, keepdim=True).clamp(min=1)
            hands = torch.cat([field("hand", 1, CARDS), shares], 1)
        winning = field("winning", 1, CARDS)
        live = (1 - field("played_by", SEATS, CARDS).sum(1) + winning[:, 0]).view(-1, SUITS, RANKS)
        up_to = live.cumsum(2)
        slots = (up_to[..., -1:] - up_to).long()
        planes = torch.cat([hands, winning, masks[:, None, :CARDS]], 1)
        planes = planes.view(count, PLANES, SUITS, RANKS).transpose(1, 2)
        ranked = torch.zeros(planes.shape).scatter_add_(
            3, slots[:, :, None].expand_as(planes), planes
        )
        if "trump" in self.at:
            trump = field("trump", SUITS, 1)
        else:
            trump = torch.eye(SUITS)[SPADES, :, None].expand(count, SUITS, 1)
        suits = torch.cat([ranked.flatten(2), field("led_suit", SUITS, 1), trump], 2)
        return Inputs(suits, observations[:, self.rest], slots)


class Trunk(nn.Module):
    """Reads each suit with the same weights, then the suits together."""

    def __init__(self, encode: Encoder) -> None:
        super().__init__()
        self.suit = nn.Linear(PLANES * RANKS + 2, WIDTH)
        self.table = nn.Linear(len(encode.rest), WIDTH)
        self.together = nn.Sequential(nn.Linear(3 * WIDTH, 2 * WIDTH), nn.ReLU())

    def forward(self, seen: Inputs) -> tuple[Tensor, Tensor]:
        table = self.table(seen.table)
        suits = (self.suit(seen.suits) + table[:, None]).relu()
        trumps = (suits * seen.suits[..., -1:]).sum(1)
        return suits, self.together(torch.cat([trumps, suits.sum(1) - trumps, table], 1))


class Policy(nn.Module):
    def __init__(self, encode: Encoder) -> None:
        super().__init__()
        self.trunk = Trunk(encode)
        self.suit, self.context = nn.Linear(WIDTH, WIDTH), nn.Linear(2 * WIDTH, WIDTH)
        self.cards = nn.Linear(WIDTH, RANKS + 1)  # each slot, and naming the suit as trumps
        self.calls = nn.Linear(2 * WIDTH, RANKS + 2)  # the pass, the bids of 1 to 13, the bid of 0
        # Start shy of high bids, or the first lesson is never to bid.
        self.calls.bias.data = -torch.tensor([3.0, *range(RANKS), 3.0])

    def forward(self, seen: Inputs, masks: Tensor) -> Categorical:
        suits, context = self.trunk(seen)
        by_suit = self.cards((self.suit(suits) + self.context(context)[:, None]).relu())
        cards, calls = by_suit.gather(2, seen.slots).flatten(1), self.calls(context)
        logits = torch.cat([cards, calls[:, :-1], by_suit[..., -1], calls[:, -1:]], 1)
        logits = logits[:, : masks.shape[1]].masked_fill(masks == 0, -1e8)
        return Categorical(logits=logits, validate_args=False)


class Critic(nn.Module):
    """From all four hands, the reward still to come for each seat, counted from the mover."""

    def __init__(self, encode: Encoder) -> None:
        super().__init__()
        self.trunk = Trunk(encode)
        self.values = nn.Sequential(nn.Linear(2 * WIDTH, WIDTH), nn.ReLU(), nn.Linear(WIDTH, SEATS))

    def forward(self, seen: Inputs) -> Tensor:
        return self.values(self.trunk(seen)[1])


def returns(rewards: Tensor, values: Tensor, done: Tensor, lmbda: float) -> Tensor:
    """The lambda-returns of all four seats, shaped as `values`: (moves + 1, tables, 4).

    Most of a seat's reward arrives while it waits. So every seat's return runs through every move
    at its table, whoever made it, and only afterwards is the mover's picked out.
    """
    targets = values.clone()
    for move in reversed(range(len(rewards))):
        later = torch.lerp(values[move + 1], targets[move + 1], lmbda)
        targets[move] = rewards[move] + later * ~done[move, :, None]
    return targets


class SelfPlay:
    def __init__(self, game: str, seed: int) -> None:
        self.encode = Encoder(game)
        self.policy, self.critic = Policy(self.encode), Critic(self.encode)
        weights = [*self.policy.parameters(), *self.critic.parameters()]
        self.optimizer = torch.optim.Adam(weights, LEARNING_RATE, fused=True)
        self.tables = VectorGame(game, TABLES, seed, reward="margin")
        self.step = self.tables.reset()

    def look(self) -> dict[str, Tensor]:
        """The position at each table, as the policy and the critic see and judge it."""
        observations = torch.from_numpy(self.step.observation)
        masks = torch.from_numpy(self.step.action_mask)
        seats = (self.step.seat[:, None] + np.arange(SEATS)) % SEATS  # from the mover on
        hands = self.tables.state()[:, : SEATS * CARDS].reshape(TABLES, SEATS, CARDS)
        hands = torch.from_numpy(hands[np.arange(TABLES)[:, None], seats])
        seen, all_seen = self.encode(observations, masks), self.encode(observations, masks, hands)
        choice = self.policy(seen, masks)
        actions = choice.sample()
        return seen._asdict() | {
            "open_suits": all_seen.suits,
            "seats": torch.from_numpy(seats),
            "masks": masks,
            "actions": actions,
            "log_probabilities": choice.log_prob(actions),
            "values": self.critic(all_seen),
        }

    @torch.no_grad()
    def collect(self, lmbda: float = LAMBDA) -> dict[str, Tensor]:
        """A row for each of MOVES moves at each table. An unfinished hand goes on next time."""
        looks, rewards, done = [self.look()], [], []
        for _ in range(MOVES):
            self.step = self.tables.step(looks[-1]["actions"].numpy())
            rewards.append(torch.from_numpy(self.step.rewards))
            done.append(torch.from_numpy(self.step.done))
            looks.append(self.look())
        moves = {key: torch.stack([look[key] for look in looks]) for key in looks[0]}
        by_seat = moves["values"].scatter(2, moves["seats"], moves["values"])
        targets = returns(torch.stack(rewards), by_seat, torch.stack(done), lmbda)
        moves["targets"] = targets.gather(2, moves["seats"])
        return {key: column[:-1].flatten(0, 1) for key, column in moves.items()}

    def update(self, moves: dict[str, Tensor], remaining: float) -> dict[str, float]:
        """PPO's steps on these moves. `remaining` is the share of the budget that is left."""
        self.optimizer.param_groups[0]["lr"] = LEARNING_RATE * remaining
        advantages = moves["targets"][:, 0] - moves["values"][:, 0]
        moves = moves | {"advantages": (advantages - advantages.mean()) / advantages.std()}
        for _ in range(EPOCHS):
            for rows in torch.randperm(len(advantages)).chunk(len(advantages) // MINIBATCH):
                part = {key: column.index_select(0, rows) for key, column in moves.items()}
                seen = Inputs(part["suits"], part["table"], part["slots"])
                choice = self.policy(seen, part["masks"])
                log_ratio = choice.log_prob(part["actions"]) - part["log_probabilities"]
                ratio, advantage = log_ratio.exp(), part["advantages"]
                gain = torch.minimum(ratio * advantage, ratio.clamp(1 - CLIP, 1 + CLIP) * advantage)
                entropy = choice.entropy().mean()
                values = self.critic(seen._replace(suits=part["open_suits"]))
                critic_loss = (values - part["targets"]).square().mean()
                self.optimizer.zero_grad()
                (critic_loss - gain.mean() - ENTROPY * remaining * entropy).backward()
                self.optimizer.step()
        return {  # of the last minibatch
            "entropy": entropy.item(),
            "KL": (ratio - 1 - log_ratio).mean().item(),
            "clip fraction": ((ratio - 1).abs() > CLIP).float().mean().item(),
            "explained variance": 1 - (critic_loss / part["targets"].var()).item(),
        }


def greedy_bot(policy: Policy, encode: Encoder) -> Bot:
    @torch.no_grad()
    def act(observations: np.ndarray, masks: np.ndarray) -> np.ndarray:
        legal = torch.from_numpy(masks)
        return policy(encode(torch.from_numpy(observations), legal), legal).mode.numpy()

    return policy_bot(act, "ppo")


def bot(game: str = "kozmaca") -> Bot:
    """The policy that `main` saved in the working folder."""
    encode = Encoder(game)
    policy = Policy(encode)
    policy.load_state_dict(torch.load(f"ppo-{game}.pt"))
    return greedy_bot(policy, encode)


def main() -> None:
    parser = argparse.ArgumentParser(description="PPO in self-play on VectorGame.")
    parser.add_argument("--game", choices=list(GAMES), default="kozmaca")
    parser.add_argument("--cpu-minutes", type=float, default=2.0)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--deals", type=int, default=4000, help="for the final score")
    options = parser.parse_args()
    path = Path(f"ppo-{options.game}.pt")
    if path.exists():
        parser.error(f"{path} holds an earlier run: move it away first")
    if not (options.cpu_minutes > 0 and options.seed >= 0 and options.deals >= 2):
        parser.error("--cpu-minutes must be above 0, --seed at least 0 and --deals at least 2")
    torch.set_num_threads(1)  # these networks are too small to gain from more
    torch.manual_seed(options.seed)

    play = SelfPlay(options.game, options.seed)
    play.collect()  # compiles the engine's kernels, outside the budget
    started, updates = time.process_time(), 0
    while (spent := time.process_time() - started) < 60 * options.cpu_minutes:
        measures = play.update(play.collect(), 1 - spent / (60 * options.cpu_minutes))
        updates += 1
        if updates % 25 == 1:
            shown = "  ".join(f"{name} {value:.3f}" for name, value in measures.items())
            print(f"{spent:4.0f} s {updates * TABLES * MOVES:>10,} moves  {shown}", flush=True)

    torch.save(play.policy.state_dict(), path)
    bots = [greedy_bot(play.policy, play.encode), "heuristic"]
    result = run_arena(bots, options.game, deals=options.deals, matches=0, workers=1)
    print(f"Wrote {path} after {updates * TABLES * MOVES:,} moves.")
    print(f"Against heuristic: {result.pairings[0].margin} a hand, on {options.deals:,} deals.")


if __name__ == "__main__":
    main()
