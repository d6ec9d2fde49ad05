"""`bf.fit_templates`."""

import logging
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from billfish.errors import BillfishError, suggestion
from billfish.loop.accumulators import Histogram
from billfish.yields.likelihood import Model

_log = logging.getLogger(__name__)

Binned = Histogram | ArrayLike


class Estimate(NamedTuple):
    value: float
    error: float

    def __format__(self, spec: str) -> str:
        return f"{self.value:{spec or '.4g'}} ± {self.error:{spec or '.2g'}}"


@dataclass(frozen=True)
class TemplateFit:
    """Each mapping has the templates that were not fixed, in the order given."""

    #: The factor on each template.
    strengths: dict[str, Estimate]
    #: Its events in the data; before the cuts, if `totals` were given.
    yields: dict[str, Estimate]
    #: Its share of those yields.
    fractions: dict[str, Estimate]
    #: Of the yields.
    covariance: np.ndarray
    #: Every template, fixed ones too, as fitted; in the shape of the data's counts.
    fitted: dict[str, np.ndarray]
    #: The likelihood ratio to a perfect fit, which follows χ² where bins are well filled.
    chi2: float
    ndf: int
    #: The templates whose yield came out at its limit of 0, where the error is only a guide.
    at_limit: tuple[str, ...]
    #: The data in bins where every template is empty, which the fit leaves out.
    left_out: float

    def __str__(self) -> str:
        width = max(map(len, self.yields))
        lines = [
            f"{name:{width}}  fraction {self.fractions[name]:.4f}  yield {found:.1f}"
            f"  strength {self.strengths[name]:.3f}{'  at its limit' * (name in self.at_limit)}"
            for name, found in self.yields.items()
        ]
        return "\n".join([*lines, f"χ² {self.chi2:.1f} for {self.ndf} degrees of freedom"])


def fit_templates(
    data: Binned,
    templates: Mapping[str, Binned],
    *,
    totals: Mapping[str, float] | None = None,
    fixed: Collection[str] = (),
    template_errors: bool = True,
) -> TemplateFit:
    """Fit the data as a sum of templates, whose own statistical errors count.

    Each is a `bf.Histogram`, or an array of unweighted counts. `totals` gives each template's sum
    before the cuts, such as `Sample.expected`, to correct the yields for efficiency. The templates
    named in `fixed` are backgrounds that keep their size.
    """
    names, fixed = list(templates), [fixed] if isinstance(fixed, str) else fixed
    for name in (*fixed, *(totals or ())):
        if name not in templates:
            raise BillfishError(f"there is no template {name!r}. {suggestion(name, names)}")
    free = np.array([name not in fixed for name in names], bool)
    if not free.any():
        raise BillfishError("the fit needs a template that is not fixed.")
    model, contents, left_out = _model(data, templates, free, template_errors)
    if (strengths := model.best_strengths()) is None:
        raise BillfishError("the template fit does not converge. Try wider bins.")
    generated = _generated(names, model, totals)
    sizes = np.where(free & np.isinf(generated), contents.sum(axis=1), generated)
    yields = strengths[free] * sizes[free]
    of_yields = model.covariance(strengths, sizes) * np.outer(sizes[free], sizes[free])
    fractions, total = yields / yields.sum(), yields.sum()
    to_fractions = (np.eye(len(yields)) - fractions[:, None]) / total
    fitted, shape = [name for name in names if name not in fixed], _counts(data).shape
    return TemplateFit(
        _estimates(fitted, strengths[free], model.covariance(strengths, generated)),
        _estimates(fitted, yields, of_yields),
        _estimates(fitted, fractions, to_fractions @ of_yields @ to_fractions.T),
        of_yields,
        dict(zip(names, (strengths[:, None] * contents).reshape(-1, *shape), strict=True)),
        model.deviance(strengths)[0],
        len(model.data) - len(fitted),
        tuple(name for name, value in zip(fitted, yields, strict=True) if value == 0),
        left_out,
    )


def _model(
    data: Binned, templates: Mapping[str, Binned], free: np.ndarray, template_errors: bool
) -> tuple[Model, np.ndarray, float]:
    """Of the bins that a template fills; the templates in all bins; and the data in the others."""
    seen, seen_variance = _bins("the data", data, data)
    pairs = [_bins(f"the template {name!r}", each, data) for name, each in templates.items()]
    contents, variances = np.stack(pairs, axis=1)
    used = contents.any(axis=0)
    if left_out := float(seen[~used].sum()):
        _log.warning(
            "Left out: %g events in bins that no template fills. Widen the bins.", left_out
        )
    if not seen[used].any():
        raise BillfishError("the data has no bin in common with the templates.")
    shapes = (contents / contents.sum(axis=1, keepdims=True))[free]
    if np.linalg.matrix_rank(shapes, rtol=1e-6) < len(shapes):
        raise BillfishError("these bins cannot tell the templates apart: one is a sum of others.")

    weight = np.full(len(seen), seen_variance.sum() / seen.sum())
    np.divide(seen_variance, seen, out=weight, where=seen > 0)
    variances = variances[:, used] * template_errors
    return Model(seen[used], weight[used], contents[:, used], variances, free), contents, left_out


def _counts(binned: Binned) -> np.ndarray:
    return binned.counts if isinstance(binned, Histogram) else np.asarray(binned, np.float64)


def _bins(what: str, binned: Binned, data: Binned) -> tuple[np.ndarray, np.ndarray]:
    """The content and the variance of each bin."""
    counts = _counts(binned)
    alike = counts.shape == _counts(data).shape
    if alike and isinstance(binned, Histogram) and isinstance(data, Histogram):
        alike = all(map(np.array_equal, binned.edges, data.edges))
    if not alike:
        raise BillfishError(f"{what} has other bins than the data.")
    if not np.isfinite(counts).all() or (counts < 0).any():
        raise BillfishError(f"{what} has a bin that is negative or not finite. Widen the bins.")
    if not counts.any():
        raise BillfishError(f"{what} is empty.")
    return counts.ravel(), (binned.sumw2 if isinstance(binned, Histogram) else counts).ravel()


def _generated(names: list[str], model: Model, totals: Mapping[str, float] | None) -> np.ndarray:
    """Each template's sum before the cuts; inf where that is unknown."""
    if totals is None:
        return np.full(len(names), np.inf)
    sizes = np.array([totals.get(name, np.inf) for name in names], np.float64)
    for name, size, content, is_free in zip(names, sizes, model.contents, model.free, strict=True):
        if not size >= content.sum() * (1 - 1e-9) or (is_free and size == np.inf):
            raise BillfishError(
                f"totals needs the sum of {name!r} before the cuts: at least {content.sum():g}."
            )
    return sizes


def _estimates(names: list[str], values: np.ndarray, covariance: np.ndarray) -> dict[str, Estimate]:
    errors = np.sqrt(np.maximum(covariance.diagonal(), 0))
    return dict(zip(names, map(Estimate, values.tolist(), errors.tolist()), strict=True))
