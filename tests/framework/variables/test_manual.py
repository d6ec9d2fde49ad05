import re
from pathlib import Path

import uproot

import billfish as bf
from billfish.store import types
from billfish.variables.functions import FUNCTIONS
from billfish.variables.installed import installed_for
from billfish.variables.named import variables_of
from billfish.variables.parser import STANDARD_ALIASES

DOCS = Path(__file__).parents[3] / "docs"
DST = "data/lcio/DST01-06_ppr004_bbcsdu.slcio"


def first_block(page):
    return re.search(r"```\w+\n(.*?)```", (DOCS / page).read_text("utf-8"), re.DOTALL)[1]


def test_the_manual_names_every_function_and_variable():
    kinds = (None, types.Particle, types.Track, types.Vertex, types.Cluster)
    names = {name for kind in kinds for name in (*variables_of(kind), *installed_for(kind))}
    pages = "variables.md", "b-physics-variables.md", "rest-of-event.md"
    text = "".join((DOCS / page).read_text("utf-8") for page in pages)
    # A numbered family is listed by its first member.
    numbered = {name for name in names if re.fullmatch(r"(foxWolframR|\w+Thrust)\d", name)}
    assert {*FUNCTIONS, *STANDARD_ALIASES, *names} - numbered <= set(re.findall(r"`(\w+)", text))


def test_the_examples_select_the_same_kind_of_jet(shared, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("events.slcio").symlink_to(shared / DST)
    Path("job.yaml").write_text(first_block("variables.md"))
    bf.run("job.yaml", "events.slcio", progress=False)
    exec(first_block("from-basf2.md"))
    hardest = uproot.open("b-jets.root")["hardest"].arrays(library="np")
    best = uproot.open("ntuple.root")["best"].arrays(library="np")
    assert hardest["BTag"].min() > 0.8
    assert set() < set(hardest["event"]) <= set(best["event"])
    assert uproot.open("b-jets.root")["vertex_mass"].values().sum() >= len(hardest["event"]) / 2
