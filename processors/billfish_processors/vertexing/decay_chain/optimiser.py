"""Muon: momentum whose singular values are evened out before each step.

It reaches a lower loss here than Adam. torch's own computes in bfloat16, which many CPUs lack.
"""

from typing import Any

from billfish.mva.network import torch

_MOMENTUM, _WEIGHT_DECAY = 0.95, 0.02
#: Five rounds of this odd polynomial take any singular value up to 1 to about 1 (Jordan et al.).
_POLYNOMIAL = (3.4445, -4.7750, 2.0315)


class Muon:
    """Steps the matrices among `parameters`, and leaves the biases to Adam."""

    def __init__(self, parameters: list[Any]) -> None:
        self._matrices = [each for each in parameters if each.ndim == 2]
        self._momenta = [torch.zeros_like(each) for each in self._matrices]
        self._adam = torch.optim.Adam([each for each in parameters if each.ndim < 2], fused=True)

    @torch.no_grad()
    def step(self, rate: float) -> None:
        self._adam.param_groups[0]["lr"] = rate
        self._adam.step()
        for matrix, momentum in zip(self._matrices, self._momenta, strict=True):
            momentum.lerp_(matrix.grad, 1.0 - _MOMENTUM)
            direction = _evened(matrix.grad.lerp(momentum, _MOMENTUM))
            # This size makes a step's elements about as large as Adam's at the same rate.
            size = 0.2 * max(matrix.shape) ** 0.5
            matrix.mul_(1.0 - rate * _WEIGHT_DECAY).sub_(direction, alpha=rate * size)


def _evened(matrix: Any) -> Any:
    if matrix.shape[0] > matrix.shape[1]:
        return _evened(matrix.T).T
    linear, cubic, quintic = _POLYNOMIAL
    matrix = matrix / (matrix.norm() + 1e-12)
    for _ in range(5):
        square = matrix @ matrix.T
        higher = torch.addmm(square, square, square, beta=cubic, alpha=quintic)
        matrix = torch.addmm(matrix, higher, matrix, beta=linear)
    return matrix
