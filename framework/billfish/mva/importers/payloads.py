"""From the files and folders that a user names, to payloads."""

import os
import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

from billfish.conditions.files import read_file
from billfish.conditions.interval import ALWAYS, Interval
from billfish.errors import BillfishError
from billfish.mva.importers import lcfivertex
from billfish.mva.importers.formats import ONNX_START, convert, read_model
from billfish.mva.importers.local_database import LINE, listed_payloads
from billfish.mva.importers.parsing import (
    MAX_FILE_BYTES,
    Unsupported,
    parse_json,
    reading,
    require,
    text_of,
)
from billfish.mva.importers.weaver import read_weaver
from billfish.mva.manifest import Usage
from billfish.mva.weightfile import Weightfile

#: ModeSelector's networks are known by their features and their number of classes.
_MODE_SELECTOR = {3: "modeSelector_cat_model_perf_c{}", 139: "modeSelector_main_model_perf_c{}"}


@dataclass
class Options:
    features: Sequence[str] = ()
    outputs: Sequence[str] = ()
    preprocess: Path | None = None
    #: Whether the user names the payload, which then need not be one that a processor knows.
    named: bool = False


@dataclass
class Imported:
    name: str
    contents: dict[Interval, bytes]
    #: What it is, for the user.
    note: str
    weightfile: Weightfile | None = field(default=None, repr=False)
    #: Whether the source gave the intervals.
    has_intervals: bool = False


def import_paths(paths: Sequence[Path], options: Options) -> list[Imported]:
    """LCFIVertex's nets make one payload together, a database.txt many, other files one each."""
    files = [file for path in paths for file in (_models_in(path) if path.is_dir() else [path])]
    nets = [] if options.features else [file for file in files if lcfivertex.net_name(file.stem)]
    found = [_flavour_nets(nets, options)] if nets else []
    for file in files:
        if file not in nets:
            found += _from_file(file, options)
    names = set()
    for each in found:
        require(each.name not in names, f"Two of these would be the payload {each.name!r}")
        names.add(each.name)
    return found


def listed_names(text: str | None) -> list[str]:
    """From a file with a name on each line or a JSON list, or else from names between commas."""
    if text is None:
        return []
    if not os.path.isfile(text):
        require(not text.endswith((".txt", ".json")), f"{text}: no such file")
        return _split(text)
    data = read_file(Path(text), MAX_FILE_BYTES)
    with reading(text):
        if (content := text_of(data)).lstrip().startswith("["):
            names = [str(name) for name in parse_json(data)]
        else:
            names = [n for line in content.splitlines() for n in _split(line.partition("#")[0])]
        require(names, "it lists no names")
    return names


def _split(text: str) -> list[str]:
    """At commas outside brackets."""
    names, depth = [""], 0
    for letter in text:
        depth += (letter in "([") - (letter in ")]")
        if letter == "," and not depth:
            names.append("")
        else:
            names[-1] += letter
    return [name.strip() for name in names if name.strip()]


def _models_in(folder: Path) -> list[Path]:
    if (folder / "database.txt").exists():
        return [folder / "database.txt"]
    files = sorted(folder.glob("*"))
    nets = [file for file in files if lcfivertex.net_name(file.stem)]
    found = [file for file in nets if file.suffix in (".xml", ".txt")] or [
        file for file in files if file.suffix in (".xml", ".onnx")
    ]
    require(found, f"{folder}: holds no database.txt, XML or ONNX. Name the files")
    return found


def _flavour_nets(files: list[Path], options: Options) -> Imported:
    models = {}
    for file in files:
        name, data = lcfivertex.net_name(file.stem) or "", read_file(file, MAX_FILE_BYTES)
        with reading(str(file)):
            require(name not in models, f"it is a second file for the net {name}")
            net = read_model(data, net=name)
            require(net.training["imported"] == "LCFIVertex", "it is no net of LCFIVertex")
            # The flavour tag scores every jet, as with its own nets.
            models[name] = net.model(fill=0.0)
    if not options.named and (absent := [name for name in lcfivertex.NETS if name not in models]):
        raise BillfishError(
            f"{files[0].parent}: the flavour tag needs nine nets, but there is no file for "
            f"{', '.join(absent)}. To import fewer for the MVA processor, give --payload."
        )
    usage = Usage(optional=[], where={name: lcfivertex.NETS[name][1] for name in sorted(models)})
    ordered, training = dict(sorted(models.items())), {"imported": "LCFIVertex"}
    nets = Weightfile(ordered, tables=lcfivertex.TAILS, usage=usage, training=training)
    found = _imported(lcfivertex.PAYLOAD, nets)
    found.note += ", with ILD's joint probability of 2008 unless a steering sets another"
    return found


def _from_file(file: Path, options: Options) -> list[Imported]:
    data = read_file(file, MAX_FILE_BYTES)
    if LINE.match(re.sub(r"(?m)^\s*#.*", "", text_of(data[:100_000])).lstrip()):
        with reading(str(file)):
            listed = listed_payloads(text_of(data), file.parent)
            return [_from_database(name, files) for name, files in listed.items()]
    beside = [file.with_suffix(".json"), file.with_name("preprocess.json")]
    found = [] if options.features else [path for path in beside if path.is_file()]
    preprocess = options.preprocess or next(iter(found), None)
    if preprocess is not None and (options.preprocess or data.startswith(ONNX_START)):
        document = read_file(preprocess, MAX_FILE_BYTES)
        with reading(f"{file} with {preprocess}"):
            weightfile = read_weaver(data, parse_json(document), options.outputs)
    else:
        weightfile = convert(data, str(file), options.features, options.outputs)
    return [_imported(_default_name(file, weightfile), weightfile)]


def _from_database(name: str, files: dict[Interval, Path]) -> Imported:
    """What is no weightfile that billfish can apply is kept as it is."""
    contents, note, weightfile = {}, "", None
    for path in dict.fromkeys(files.values()):
        contents[path] = read_file(path, MAX_FILE_BYTES)
        if not contents[path].startswith(b"root"):
            note = "copied as it is"
            continue
        try:
            weightfile = convert(contents[path], path.name)
            contents[path] = weightfile.to_bytes()
        except Unsupported as error:
            note = f"copied as it is; {error}".removesuffix(".")
    note = note or _note(weightfile)
    intervals = {interval: contents[path] for interval, path in files.items()}
    return Imported(_plain_name(name), intervals, note, weightfile, has_intervals=True)


def _imported(name: str, weightfile: Weightfile) -> Imported:
    return Imported(name, {ALWAYS: weightfile.to_bytes()}, _note(weightfile), weightfile)


def _note(weightfile: Weightfile | None) -> str:
    return f"from {weightfile.training['imported']}" if weightfile else ""


def _default_name(file: Path, weightfile: Weightfile) -> str:
    for model in weightfile.values():
        if model.features[0].startswith("msfeat_") and len(model.outputs) in _MODE_SELECTOR:
            return _MODE_SELECTOR[len(model.outputs)].format(weightfile.contract)
    stored = re.fullmatch(r"dbstore_(.+)_rev_\w+", file.stem)
    return _plain_name(stored[1] if stored else file.stem.removesuffix(".weights"))


def _plain_name(name: str) -> str:
    return re.sub(r"^[.+-]|[^A-Za-z0-9_.+-]", "_", name)[:100]
