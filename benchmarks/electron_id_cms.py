"""Cross-validate electron-id-cms on the labelled electrons of a NanoAOD file.

python benchmarks/electron_id_cms.py nano_tt_v12.root [--stored mvaNoIso mvaIso]

Each fifth of the events is scored by models that were trained on the other four.
"""

import argparse
import tempfile
from pathlib import Path

import numpy as np
import uproot

import billfish as bf
from billfish.conditions.folder import write_tag
from billfish.mva import train
from billfish.report.content import percent, with_error
from billfish.report.statistics import Scores, area_with_error, rate

FOLDS = 5


def fold_table(file: Path, fold: int, folder: Path) -> dict[str, np.ndarray]:
    # The rows that stop the training are held out by another modulus, among those left.
    keys = {"options.shared.cut": f"entry % {FOLDS} != {fold}", "options.shared.hold_out": 4}
    payloads = {
        name: each.to_bytes() for name, each in train("electron-id-cms", [file], keys).items()
    }
    write_tag(folder / "tags", f"fold-{fold}", payloads, description="One fold.")
    output, sources = folder / f"{fold}.root", {"conditions.sources": [str(folder / "tags")]}
    bf.run("electron-id-cms", file, output, globaltags=f"fold-{fold}", set=sources, progress=False)
    return uproot.open(output)["electrons"].arrays(library="np")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("file", type=Path)
    parser.add_argument("--stored", nargs="*", default=["mvaNoIso", "mvaIso"])
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        folds = [fold_table(arguments.file, fold, Path(folder)) for fold in range(FOLDS)]
    own = folds[0]["entry"] % FOLDS
    names = ("IsEM", "Likelihood", "BDT", "BDTIsolated")
    scores = {name: np.choose(own, [fold[name] for fold in folds]) for name in names}
    tree = uproot.open(arguments.file)["Events"]
    for name in arguments.stored:
        scores[name] = np.concatenate(tree[f"Electron_{name}"].array(library="np"))
    true, passed = folds[0]["IsTrueElectron"] == 1, scores.pop("IsEM") == 0
    print(f"{true.sum()} prompt electrons, {np.sum(~true)} others")
    print(f"IsEM keeps {percent(*rate(passed[true]))}% and {percent(*rate(passed[~true]))}%")
    for name, values in scores.items():
        signal, others = Scores(values[true]), Scores(values[~true])
        kept = percent(*map(float, others.rates(signal.cut_keeping(0.82))))
        print(f"{name}: AUC {with_error(*area_with_error(signal, others))}, {kept}% at 82%")


if __name__ == "__main__":
    main()
