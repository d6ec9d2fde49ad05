"""The shipped simulation steerings, from the command line to the event file."""

import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from support.simulated import ild, saved

from billfish.io.formats import open_reader


def simulate(folder, *arguments):
    command = [Path(sys.executable).with_name("billfish"), "run", *arguments]
    subprocess.run([*command, "-o", "events.root", "--overwrite"], cwd=folder, check=True)
    reader = open_reader(folder / "events.root")
    return reader.read(range(len(reader)))


@pytest.mark.parametrize(("name", "energy"), [("z", 91.1876), ("zh", 250), ("ttbar", 500)])
def test_the_file_holds_particles_linked_to_the_whole_truth(tmp_path, name, energy):
    batch = simulate(tmp_path, f"simulate-{name}", "-n", "30")
    assert sorted(batch.names) == ["MCParticles", "Particles", "Tracks", "TruthLinks"]
    assert (len(batch), batch.file.magnetic_field) == (30, 3.5)
    assert batch.file.sample["energy"] == pytest.approx(energy)
    truth, true = batch["MCParticles"], batch["TruthLinks"].link("target")
    assert true.target is truth
    assert set(truth["generator_status"][true.rows]) >= {0, 1}
    ratio = batch["Particles"]["p"] / truth["p"][true.rows]
    assert np.median(np.abs(ratio - 1)) < 0.05


def test_skipping_and_batch_size_give_the_same_events_with_a_users_card(tmp_path):
    card = saved(ild() | {"field": 2}, tmp_path)
    job = ("simulate-z", "--seed", "3", "--set", f"Detector.card={card.name}")
    whole = simulate(tmp_path, *job, "-n", "130")
    expected = whole["Tracks"]["d0"][whole["Tracks"].offsets[90] :]
    part = simulate(tmp_path, *job, "-n", "40", "--skip", "90", "--batch-size", "7")
    np.testing.assert_array_equal(part["Tracks"]["d0"], expected)
    assert part.file.magnetic_field == 2
