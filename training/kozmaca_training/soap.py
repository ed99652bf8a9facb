"""The SOAP optimiser (Vyas et al., 2024): Adam in the eigenbasis of each matrix's gradients."""

import torch
from torch import Tensor, nn

_MOMENTUM, _SECOND_MOMENT, _COVARIANCE = 0.9, 0.99, 0.97
_TURN_EVERY = 40  # steps between updates of the eigenbases, which are the costly part
# Adam's own ratio stays below this, but just after the bases turn its two moments may disagree.
_LARGEST_MOVE = 2.5
_SIDES = ("left", "right")


class Soap:
    def __init__(self, network: nn.Module, dtype: torch.dtype, weight_decay: float = 0.0) -> None:
        """`dtype` is the precision of the rotations; weights and moments stay float32."""
        self._parameters = dict(network.named_parameters())
        self._dtype, self._weight_decay = dtype, weight_decay
        self.state = {"steps": torch.zeros((), dtype=torch.int64)}
        for name, weight in self._parameters.items():
            self.state[f"{name}.mean"] = torch.zeros_like(weight)
            self.state[f"{name}.square"] = torch.zeros_like(weight)
            if weight.ndim == 2:
                for side, size in zip(_SIDES, weight.shape, strict=True):
                    self.state[f"{name}.{side}"] = weight.new_zeros(size, size)
                    self.state[f"{name}.{side}_basis"] = weight.new_zeros(size, size, dtype=dtype)

    @property
    def steps(self) -> int:
        return int(self.state["steps"])

    @torch.no_grad()
    def step(self, learning_rate: float) -> None:
        """Move the weights against their gradients, and clear those."""
        self.state["steps"] += 1
        steps = self.steps
        unbiased = (1 - _SECOND_MOMENT**steps) ** 0.5 / (1 - _MOMENTUM**steps)
        for name, weight in self._parameters.items():
            assert weight.grad is not None
            gradient, weight.grad = weight.grad, None
            mean = self.state[f"{name}.mean"].lerp_(gradient, 1 - _MOMENTUM)
            if weight.ndim == 2:
                move = self._rotated_move(name, gradient.to(self._dtype), mean, steps)
            else:
                move = self._adam_move(name, gradient, mean)
            weight.mul_(1 - learning_rate * self._weight_decay)
            weight.add_(move, alpha=-learning_rate * unbiased)

    def _adam_move(self, name: str, gradient: Tensor, mean: Tensor) -> Tensor:
        square = self.state[f"{name}.square"]
        square.mul_(_SECOND_MOMENT).addcmul_(gradient, gradient, value=1 - _SECOND_MOMENT)
        return (mean / square.sqrt().add_(1e-12)).clamp_(-_LARGEST_MOVE, _LARGEST_MOVE)

    def _rotated_move(self, name: str, gradient: Tensor, mean: Tensor, steps: int) -> Tensor:
        if steps % 2:
            self.state[f"{name}.left"].lerp_((gradient @ gradient.T).float(), 1 - _COVARIANCE)
            self.state[f"{name}.right"].lerp_((gradient.T @ gradient).float(), 1 - _COVARIANCE)
        if steps % _TURN_EVERY == 0 or steps in (1, 2, 4, 8, 16):
            self._turn_bases(name, steps == 1)
        left, right = (self.state[f"{name}.{side}_basis"] for side in _SIDES)
        turned = [(left.T @ each @ right).float() for each in (gradient, mean.to(self._dtype))]
        move = left @ self._adam_move(name, *turned).to(self._dtype) @ right.T
        # Rounding in the rotations must not move the weights of inputs that are always zero.
        return move * (self.state[f"{name}.right"].diagonal() > 0)

    def _turn_bases(self, name: str, first: bool) -> None:
        """Find each side's eigenvectors: exactly at first, then by a step of power iteration."""
        for axis, side in enumerate(_SIDES):
            covariance, basis = self.state[f"{name}.{side}"], self.state[f"{name}.{side}_basis"]
            covariance = covariance / (covariance.trace() + 1e-30)
            covariance.diagonal().add_(1e-7)
            if first:
                basis.copy_(torch.linalg.eigh(covariance.double())[1].flip(1))
                continue
            stretched = covariance @ basis.float()
            order = (basis * stretched).sum(0).argsort(descending=True, stable=True)
            self.state[f"{name}.square"] = self.state[f"{name}.square"].index_select(axis, order)
            basis.copy_(torch.linalg.qr(stretched[:, order])[0])
