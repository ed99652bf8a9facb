"""The processes that torchrun started. Alone, each of these operations does nothing."""

import os
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from typing import TypeVar, cast

import torch
import torch.distributed as dist
from torch import Tensor, nn

T = TypeVar("T")


@dataclass(frozen=True)
class Ranks:
    rank: int = 0
    count: int = 1
    local_rank: int = 0
    local_count: int = 1
    restarted: bool = False  # torchrun started the ranks again after one failed

    @property
    def leads(self) -> bool:
        """Only the first rank reads and writes the run's folder."""
        return self.rank == 0

    def total(self, values: Sequence[float]) -> list[float]:
        if self.count == 1:
            return list(values)
        summed = torch.tensor(values, dtype=torch.float64)
        dist.all_reduce(summed)
        return summed.tolist()

    def from_leader(self, value: T) -> T:
        box = [value]
        if self.count > 1:
            dist.broadcast_object_list(box, device=torch.device("cpu"))
        return box[0]

    def average_gradients(self, network: nn.Module) -> Callable[[], object]:
        """Start averaging the ranks' gradients in place. Call the result to wait for the end."""
        if self.count == 1:
            return lambda: None
        weights = list(network.parameters())
        flat = nn.utils.parameters_to_vector(cast(Tensor, weight.grad) for weight in weights)
        pieces = flat.split([weight.numel() for weight in weights])
        for weight, piece in zip(weights, pieces, strict=True):
            weight.grad = piece.view_as(weight)
        return cast(dist.Work, dist.all_reduce(flat.div_(self.count), async_op=True)).wait


@contextmanager
def joined_ranks() -> Iterator[Ranks]:
    names = ("RANK", "WORLD_SIZE", "LOCAL_RANK", "LOCAL_WORLD_SIZE")
    if not all(name in os.environ for name in names):
        yield Ranks()
        return
    rank, count, local_rank, local_count = (int(os.environ[name]) for name in names)
    restarts = int(os.environ.get("TORCHELASTIC_RESTART_COUNT", 0))
    # torchrun's store outlives a restart, with the addresses of the ranks that died still in it.
    store = dist.PrefixStore(f"attempt-{restarts}", next(dist.rendezvous("env://"))[0])
    backend = "cpu:gloo,cuda:nccl" if torch.cuda.is_available() else "gloo"
    dist.init_process_group(backend, store=store, rank=rank, world_size=count)
    try:
        yield Ranks(rank, count, local_rank, local_count, restarts > 0)
    finally:
        dist.destroy_process_group()
