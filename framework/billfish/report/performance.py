"""The section on the tags of one target: curves, areas and working points."""

from collections.abc import Sequence

import numpy as np

from billfish.report import drawing
from billfish.report.content import Picture, Row, Section, Table, percent, rows_of, with_error
from billfish.report.samples import ALL
from billfish.report.statistics import area_with_error
from billfish.report.taggers import MISTAG_RATES, Tagger, rates_at
from billfish.report.trends import tag_trends

#: The columns of `rates_at`, for all jets and for each category.
Scan = dict[str, dict[str, np.ndarray]]

_EFFICIENCIES = (0.9, 0.8, 0.7, 0.6, 0.5)
_STEPS = 100
#: A curve is broken where its efficiency jumps by more than this, in percent.
_LARGEST_STEP = 10


def performance_section(taggers: Sequence[Tagger]) -> Section:
    """`taggers` share their target, and are drawn over each other."""
    target = taggers[0].target
    scans = [_scan(tagger) for tagger in taggers]
    areas, points = [_areas(each) for each in taggers], [_points(each) for each in taggers]
    section = Section(target.title)
    section.blocks += [
        _curves(taggers, scans),
        "Bands are one standard deviation. Purity holds for each sample's own mix of "
        f"{', '.join(target.classes)} jets, and efficiency in a category is among its jets.",
        _area_table(taggers, areas),
        _point_table(taggers, points),
    ]
    section.numbers["auc"] = [row for rows in areas for row in rows]
    section.numbers["working-points"] = [row for rows in points for row in rows]
    section.numbers["cuts"] = [
        row
        for tagger, scan in zip(taggers, scans, strict=True)
        for name, columns in scan.items()
        for row in rows_of(tagger.identity | {"category": name}, columns)
    ]
    tag_trends(taggers, section)
    return section


def _scan(tagger: Tagger) -> Scan:
    cuts, scan = _cuts(tagger), {}
    for name, jets in tagger.sample.categories.items():
        scores = {kind: tagger.scores_of(mine & jets) for kind, mine in tagger.classes.items()}
        scan[name] = rates_at(cuts, scores)
    return scan


def _cuts(tagger: Tagger) -> np.ndarray:
    """Equal steps in the score, and more where the signal or a background's tail lies."""
    values = tagger.sample.columns[tagger.column]
    low, high = (extreme(values[np.isfinite(values)]) for extreme in (np.min, np.max))
    is_probability = low >= 0 and high <= 1
    cuts = [
        np.arange(_STEPS + 1) / _STEPS if is_probability else np.linspace(low, high, _STEPS + 1)
    ]
    for name, scores in tagger.scores.items():
        if size := len(scores.values):
            spaced = np.linspace if name == tagger.target.signal else np.geomspace
            cuts.append(scores.values[-spaced(1, size, _STEPS // 2).astype(int)])
    distinct = np.unique(np.concatenate(cuts))
    return distinct[np.isfinite(distinct)]


def _curves(taggers: Sequence[Tagger], scans: Sequence[Scan]) -> Picture:
    target = taggers[0].target
    backgrounds = [name for name in target.backgrounds if any(each.has(name) for each in taggers)]
    categories = list(dict.fromkeys(name for scan in scans for name in scan if name != ALL))
    layout = [
        [(ALL, f"{name}_mistag") for name in backgrounds] + [(ALL, "purity")],
        [(name, "purity") for name in categories],
    ][: 2 if categories else 1]
    lines = {tagger.label: drawing.line_style(index) for index, tagger in enumerate(taggers)}
    figure, grid = drawing.panels(len(layout), max(map(len, layout)), lines)
    for row, contents in zip(grid, layout, strict=True):
        for spare in row[len(contents) :]:
            spare.remove()
        for axes, (category, key) in zip(row, contents, strict=False):
            lowest = 1.0
            for scan, style in zip(scans, lines.values(), strict=True):
                if columns := scan.get(category):
                    x, y, error = (100 * columns[k] for k in ("efficiency", key, f"{key}_error"))
                    # No cut lies between a placeholder score, which many jets share, and the rest.
                    y[:-1][np.diff(x) < -_LARGEST_STEP] = np.nan
                    axes.plot(x, y, **style)
                    band = np.maximum(y - error, 1e-9), np.where(y > 0, y + error, np.nan)
                    axes.fill_between(x, *band, color=style["color"], alpha=0.15, linewidth=0)
                    lowest = np.min(y[y > 0], initial=lowest)
            axes.set(xlim=(0, 100), ylim=(0, 102), xlabel=f"{target.signal} efficiency, %")
            axes.set(ylabel=f"{key.replace('_', ' ')}, %")
            axes.set_title("all jets" if category == ALL else drawing.short(category))
            if key != "purity":
                drawing.logarithmic(axes, max(lowest, 0.001))
    description = f"Mistag rates and purity against {target.signal} efficiency"
    return drawing.picture(f"{target.name}-curves", description, figure)


def _areas(tagger: Tagger) -> list[Row]:
    names = [name for name in tagger.target.backgrounds if tagger.has(name)]
    others = tagger.scores_of(np.any([tagger.classes[name] for name in names], axis=0))
    rows: list[Row] = []
    for name, scores in ({ALL: others} | {name: tagger.scores[name] for name in names}).items():
        area, error = area_with_error(tagger.scores[tagger.target.signal], scores)
        rows.append({**tagger.identity, "background": name, "auc": area, "auc_error": error})
    return rows


def _area_table(taggers: Sequence[Tagger], areas: Sequence[list[Row]]) -> Table:
    rows = [
        {"Tag": tagger.label}
        | {f"against {row['background']}": with_error(row["auc"], row["auc_error"]) for row in own}
        for tagger, own in zip(taggers, areas, strict=True)
    ]
    return Table("Area under the curve", rows)


def _points(tagger: Tagger) -> list[Row]:
    signal = tagger.scores[tagger.target.signal]
    cuts = {point: tagger.cut(point) for point in MISTAG_RATES}
    for efficiency in _EFFICIENCIES:
        if signal.passing(cut := signal.cut_keeping(efficiency)).rows < signal.total.rows:
            cuts[f"{efficiency:.0%} efficiency"] = cut
    cuts = {point: cut for point, cut in cuts.items() if not np.isnan(cut)}
    columns = rates_at(np.array(list(cuts.values())), tagger.scores)
    return rows_of(tagger.identity, {"point": np.array(list(cuts))} | columns)


def _point_table(taggers: Sequence[Tagger], points: Sequence[list[Row]]) -> Table:
    target, rows = taggers[0].target, []
    for tagger, own in zip(taggers, points, strict=True):
        rates = {f"{target.signal} efficiency": "efficiency"}
        rates |= {
            f"{name} mistag": f"{name}_mistag" for name in target.backgrounds if tagger.has(name)
        }
        for row in own:
            # A mistag rate's cut lies just above a score, which rounding would hide.
            cut = f"{'>' if row['point'] in MISTAG_RATES else '≥'} {row['cut']:.5g}"
            shown = {"Tag": tagger.label, "Point": row["point"], "Cut": cut}
            for heading, key in rates.items():
                value = percent(row[key], row[f"{key}_error"])
                shown[f"{heading}, % (jets)"] = f"{value} ({row[f'{key}_jets']:,})"
            rows.append(shown | {"Purity, %": percent(row["purity"], row["purity_error"])})
    aims = ", ".join(f"{point} {100 * rate:g}%" for point, rate in MISTAG_RATES.items())
    return Table(f"Working points (at most this {target.backgrounds[0]} mistag: {aims})", rows, 2)
