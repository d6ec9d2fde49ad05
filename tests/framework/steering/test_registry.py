"""Finding processor classes."""

import sys

import pytest
from support.jobs import PROCESSORS, load, refusal, write_steering

from billfish.steering import registry
from billfish.steering.job import load_job


@pytest.fixture(autouse=True)
def own_search_path(monkeypatch):
    monkeypatch.setattr(sys, "path", list(sys.path))
    yield
    registry.registered.cache_clear()


def install(folder, package, entries):
    """Lay out a distribution as pip would."""
    (folder / f"{package}.py").write_text(PROCESSORS)
    info = folder / f"{package}-1.0.dist-info"
    info.mkdir()
    (info / "METADATA").write_text(f"Name: {package}\nVersion: 1.0\n")
    (info / "entry_points.txt").write_text(f"[billfish.processors]\n{entries}\n")
    sys.path.append(str(folder))
    registry.registered.cache_clear()


def test_an_entry_point_is_loaded_only_when_it_is_used(tmp_path):
    install(tmp_path, "plug_a", "Harder = plug_a:Hard\nBroken = not_there:Broken")
    job = load(tmp_path, "processors: [Harder]\n")
    assert (job.steps[0].processor.name, type(job.steps[0].processor).__name__) == (
        "Harder",
        "Hard",
    )
    assert job.resolved()["processors"][0]["type"] == "Harder"


def test_a_name_that_two_packages_claim_is_not_guessed(tmp_path):
    install(tmp_path, "plug_b", "Harder = plug_b:Hard")
    install(tmp_path, "plug_c", "Harder = plug_c:Hard")
    assert "plug_b:Hard or plug_c:Hard" in refusal(tmp_path, "processors: [Harder]\n")


@pytest.mark.parametrize("reference", ["analysis_x.steps:Hard", "analysis_x.steps.Hard"])
def test_a_module_path_is_found_beside_the_steering(tmp_path, reference):
    (tmp_path / "analysis_x").mkdir()
    (tmp_path / "analysis_x" / "steps.py").write_text(PROCESSORS)
    assert load(tmp_path, f"processors: [{reference}]\n").steps[0].processor.name == "Hard"


def test_a_file_imports_its_neighbours_and_is_read_again_after_an_edit(tmp_path):
    (tmp_path / "neighbour_x.py").write_text("DEFAULT = 4\n")
    path = write_steering(tmp_path, "processors: [mine.py:Tunable]\n")
    assert load_job(path).steps[0].processor.njets == 2
    edited = "from neighbour_x import DEFAULT\n" + PROCESSORS.replace("int = 2", "int = DEFAULT")
    (tmp_path / "mine.py").write_text(edited)
    assert load_job(path).steps[0].processor.njets == 4


@pytest.mark.parametrize(
    ("reference", "expected"),
    [
        ("ZVTPO", "no processor 'ZVTPO'. Did you mean 'ZVTOP'?"),
        ("mien.py:Hard", "Did you mean 'mine.py'?"),
        ("mine.py:CountBjet", "Did you mean 'CountBJets'?"),
        ("mine.py:Quality", "no subclass of bf.Processor named 'Quality'"),
        ("mine.py", "name the class too"),
        ("no_such_package.steps:Hard", "no module 'no_such_package'"),
        ("billfish.processor:Processor", "must define either process"),
    ],
)
def test_a_type_that_cannot_be_found_gets_its_line_and_the_nearest(tmp_path, reference, expected):
    message = refusal(tmp_path, f"processors:\n  - name: X\n    type: {reference}\n")
    assert message.startswith("job.yaml:3: ")
    assert expected in message
