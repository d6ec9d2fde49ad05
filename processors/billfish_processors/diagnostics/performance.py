"""How well a tag separates flavours, with errors."""

from billfish.report.statistics import auc, bootstrap, half_width, pass_rates, rate

__all__ = ["auc", "bootstrap", "half_width", "pass_rates", "rate"]
