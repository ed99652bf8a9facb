"""The processes that torchrun started. Alone, each of these operations does nothing."""

import json
import os
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import TypeVar, cast

import torch
import torch.distributed as dist
from torch import Tensor, nn

T = TypeVar("T")

_FOLDER = "kozmaca/folder"


@dataclass(frozen=True)
class Ranks:
    rank: int = 0
    count: int = 1
    local_rank: int = 0
    local_count: int = 1
    store: dist.Store | None = None  # torchrun's, which outlives a restart of the ranks

    @property
    def leads(self) -> bool:
        """Only the first rank reads and writes the run's folder."""
        return self.rank == 0

    def note_folder(self, folder: Path) -> None:
        if self.store is not None:
            self.store.set(_FOLDER, json.dumps(str(folder)))

    def noted_folder(self) -> Path | None:
        """The folder that this job was training in, if torchrun has started it again."""
        if self.store is None or not self.store.check([_FOLDER]):
            return None
        return Path(json.loads(self.store.get(_FOLDER)))

    def total(self, values: Sequence[float]) -> list[float]:
        if self.count == 1:
            return list(values)
        summed = torch.tensor(values, dtype=torch.float64)
        with _in_contact():
            dist.all_reduce(summed)
        return summed.tolist()

    def from_leader(self, value: T) -> T:
        box = [value]
        if self.count > 1:
            with _in_contact():
                dist.broadcast_object_list(box, device=torch.device("cpu"))
        return box[0]

    def start_averaging(self, flat: Tensor) -> Callable[[], object]:
        """Average a tensor over the ranks, in place. Call the result to wait for the end."""
        if self.count == 1:
            return lambda: None
        work = cast(dist.Work, dist.all_reduce(flat.div_(self.count), async_op=True))
        return _in_contact()(work.wait)

    @torch.no_grad()
    def take_leaders_weights(self, *networks: nn.Module) -> None:
        """Equal gradients do not keep the weights equal on unlike processors: the optimiser's
        eigenbases turn a difference in rounding into one of several percent."""
        if self.count == 1:
            return
        weights = [weight for network in networks for weight in network.parameters()]
        flat = nn.utils.parameters_to_vector(weights)
        with _in_contact():
            dist.broadcast(flat, 0)
        for weight, piece in zip(weights, _pieces(flat, weights), strict=True):
            weight.copy_(piece)


def _pieces(flat: Tensor, weights: Sequence[Tensor]) -> list[Tensor]:
    parts = flat.split([weight.numel() for weight in weights])
    return [part.view_as(weight) for part, weight in zip(parts, weights, strict=True)]


@contextmanager
def _in_contact() -> Iterator[None]:
    """When a rank dies, the others end with one line, so that its own error can be found."""
    try:
        yield
    except RuntimeError as error:
        raise ConnectionError(f"lost contact with another rank: {error}") from None


@contextmanager
def joined_ranks() -> Iterator[Ranks]:
    names = ("RANK", "WORLD_SIZE", "LOCAL_RANK", "LOCAL_WORLD_SIZE")
    if not all(name in os.environ for name in names):
        yield Ranks()
        return
    rank, count, local_rank, local_count = (int(os.environ[name]) for name in names)
    restarts = int(os.environ.get("TORCHELASTIC_RESTART_COUNT", 0))
    store = next(dist.rendezvous("env://"))[0]
    # After a restart, the addresses of the ranks that died are still in the store.
    addresses = dist.PrefixStore(f"attempt-{restarts}", store)
    backend = "cpu:gloo,cuda:nccl" if torch.cuda.is_available() else "gloo"
    dist.init_process_group(backend, store=addresses, rank=rank, world_size=count)
    try:
        yield Ranks(rank, count, local_rank, local_count, store)
    finally:
        dist.destroy_process_group()
