"""The operations on torch's tensors, for training."""

from collections.abc import Callable
from typing import Any

from billfish.mva.network import torch

#: The spread of a table's first weights.
_TABLE_SPREAD = 0.1


class TensorOperations(torch.nn.Module):
    """Each layer is made when a layout first asks for it. Call `rewind` before each pass."""

    def __init__(self) -> None:
        super().__init__()
        self.layers = torch.nn.ModuleList()

    def rewind(self) -> None:
        self._next = 0

    def linear(self, width: int, *blocks: Any) -> Any:
        rows = torch.cat(blocks, 1) if len(blocks) > 1 else blocks[0]
        return self._layer(torch.nn.Linear, rows.shape[1], width, rows.shape[1] ** -0.5)(rows)

    def table(self, rows: int, width: int) -> Any:
        return self._layer(torch.nn.Embedding, rows, width, _TABLE_SPREAD).weight

    def silu(self, rows: Any) -> Any:
        return torch.nn.functional.silu(rows)

    def plus(self, one: Any, other: Any) -> Any:
        return one + other

    def times(self, one: Any, other: Any) -> Any:
        return one * other

    def normalised(self, rows: Any) -> Any:
        return torch.nn.functional.layer_norm(rows, rows.shape[1:])

    def gathered(self, rows: Any, places: Any) -> Any:
        return rows.index_select(0, places)

    def scattered(self, rows: Any, places: Any, like: Any) -> Any:
        return rows.new_zeros(len(like), rows.shape[1]).index_add_(0, places, rows)

    def _layer(
        self, make: Callable[[int, int], Any], inputs: int, width: int, spread: float
    ) -> Any:
        if self._next == len(self.layers):
            layer = make(inputs, width)
            torch.nn.init.normal_(layer.weight, std=spread)
            self.layers.append(layer)
        self._next += 1
        return self.layers[self._next - 1]
