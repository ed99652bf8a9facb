"""Where the networks run, and in what precision."""

import ctypes
import os
import platform

import numpy as np
import torch
from torch import Tensor

from kozmaca_env.bots.features import Inputs
from kozmaca_training.network import Network

_SIZE_STEP = 64  # torch builds a kernel for each batch size that it meets, so sizes are rounded
_CHUNK = 1024  # on a CPU, rows at a time, so that the activations stay in its cache
_TRIM_THRESHOLD, _MMAP_MAX = -1, -4  # glibc's numbers for these malloc settings


class Hardware:
    def __init__(self, precision: str, threads: int, gpu: int = 0) -> None:
        self.threads = threads
        self.device = torch.device(f"cuda:{gpu}" if torch.cuda.is_available() else "cpu")
        fast = precision == "bfloat16" or (precision == "auto" and self._has_bfloat16())
        self.dtype = torch.bfloat16 if fast else torch.float32

    def _has_bfloat16(self) -> bool:
        """Without the instructions for it, bfloat16 is far slower than float32."""
        if self.device.type == "cuda":
            return torch.cuda.is_bf16_supported(including_emulation=False)
        return bool(getattr(torch.cpu, "_is_avx512_bf16_supported", bool)())

    def claim(self) -> None:
        """Set this process up for training."""
        torch.set_num_threads(self.threads)
        torch.set_flush_denormal(True)
        if self.device.type == "cuda":
            torch.cuda.set_device(self.device)
        os.environ.setdefault("ONEDNN_PRIMITIVE_CACHE_CAPACITY", "8192")
        if platform.libc_ver()[0] == "glibc":
            # Keep freed memory: otherwise each large tensor is faulted in afresh.
            ctypes.CDLL(None).mallopt(_TRIM_THRESHOLD, 1 << 30)
            ctypes.CDLL(None).mallopt(_MMAP_MAX, 0)

    def __str__(self) -> str:
        cpu = f"{self.threads} CPU thread{'s' * (self.threads > 1)}"
        place = torch.cuda.get_device_name(self.device) if self.device.type == "cuda" else cpu
        return f"{place}, {str(self.dtype).removeprefix('torch.')}"

    def autocast(self) -> torch.autocast:
        return torch.autocast(self.device.type, torch.bfloat16, self.dtype == torch.bfloat16)

    def tensor(self, array: np.ndarray) -> Tensor:
        return torch.from_numpy(array).to(self.device)

    def inputs(self, inputs: Inputs) -> tuple[Tensor, Tensor]:
        return self.tensor(inputs.suits).to(self.dtype), self.tensor(inputs.common).to(self.dtype)

    def infer(self, network: Network, suits: Tensor, common: Tensor) -> Tensor:
        """The network's answers, for a batch of any size."""
        count = len(common)
        chunk = _CHUNK * self.threads if self.device.type == "cpu" else count
        answers = []
        for start in range(0, count, chunk):
            parts = [suits[:, start : start + chunk], common[start : start + chunk]]
            if spare := -len(parts[1]) % _SIZE_STEP:
                parts = [torch.nn.functional.pad(part, (0, 0, 0, spare)) for part in parts]
            answers.append(network(parts[0].contiguous(), parts[1]))
        return torch.cat(answers)[:count]


def minibatches(count: int, steps: int, random: np.random.Generator) -> list[np.ndarray]:
    """`steps` random parts of range(count), equal in size. A few rows may be left out."""
    size = max(1, count // steps)
    size -= size % _SIZE_STEP if size > _SIZE_STEP else 0
    return list(np.resize(random.permutation(count), (steps, size)))
