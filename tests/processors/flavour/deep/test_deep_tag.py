"""The shipped deep tagger, on simulated events and on what is done to them."""

import numpy as np
import pytest
from support.jobs import table

import billfish as bf
from billfish.conditions.folder import Folder
from billfish.locations import shipped_folder
from billfish.mva.graph import Graph
from billfish.mva.weightfile import Weightfile
from billfish.report.statistics import auc
from billfish.store.jagged import list_indices
from billfish_processors.flavour.deep.names import FLAVOURS, MODEL, PAYLOAD, TAGS
from billfish_processors.flavour.parton import parton_charge_sign

KINEMATICS = ("px", "py", "pz", "energy", "mass", "charge", "pdg")


@pytest.fixture(scope="module")
def sample(tmp_path_factory):
    path = tmp_path_factory.mktemp("deep") / "z.root"
    bf.run("simulate-z", output=path, max_events=600, seed=77)
    return path


class Edited(bf.Processor):
    """The particles that `rows` picks, with the columns that `columns` replaces."""

    particles: bf.Reads = bf.reads("Particles", bf.Particle)
    edited: bf.Writes = bf.writes("EditedParticles", bf.Particle)

    def rows(self, particles):
        return np.arange(len(particles))

    def columns(self, columns):
        return {}

    def process_batch(self, batch):
        particles = batch[self.particles]
        rows = self.rows(particles)
        offsets = np.searchsorted(particles.event_index[rows], np.arange(len(batch) + 1))
        columns = {name: particles[name][rows] for name in KINEMATICS}
        links = {"tracks": particles.link("tracks").take(rows)}
        columns |= self.columns(columns)
        batch[self.edited] = bf.Collection(bf.Particle, offsets, columns, links)


class Shuffled(Edited):
    def rows(self, particles):
        draws = np.random.default_rng(1).random(len(particles))
        return np.lexsort((draws, list_indices(particles.offsets)))


class WithoutNeutrals(Edited):
    def rows(self, particles):
        return np.flatnonzero(particles["charge"])


class WithoutTracks(Edited):
    def rows(self, particles):
        return np.flatnonzero(particles["charge"] == 0)


class WithoutLeptonID(Edited):
    def columns(self, columns):
        return {"pdg": np.where(columns["charge"], 211 * columns["charge"], columns["pdg"])}


class Crowded(Edited):
    def rows(self, particles):
        return np.repeat(np.arange(len(particles)), np.where(particles["charge"], 1, 40))


def tagged(events, folder, edit=None, steering="flavour-tag-deep", settings=None, **options):
    job, settings = bf.Steering(), settings or {}
    if edit:
        job.add(edit)
        settings |= dict.fromkeys(["Isolation.particles", "Jets.particles"], "EditedParticles")
    output = folder / "tags.root"
    bf.run(job.include(steering), events, output, set=settings, overwrite=True, **options)
    return {key: np.array(values) for key, values in table(output, "jets").items()}


@pytest.fixture(scope="module")
def jets(sample):
    return tagged(sample, sample.parent)


def areas(jets):
    return [
        auc(jets[key], jets["TrueJetFlavour"] == code) for key, code in (("BTag", 5), ("CTag", 4))
    ]


def right_signs(jets, quark):
    rows = abs(jets["TrueParton"]) == quark
    return np.mean(jets["QuarkCharge"][rows] * parton_charge_sign(jets["TrueParton"][rows]) > 0)


def assert_in_range(jets):
    np.testing.assert_allclose(sum(jets[key] for key in FLAVOURS.values()), 1.0, atol=1e-6)
    for key in TAGS:
        assert np.all((jets[key] <= 1) & (jets[key] >= (-1 if "Charge" in key else 0))), key


def test_it_has_the_columns_of_flavour_tag_and_beats_its_tags(sample, jets, tmp_path):
    nets = tagged(sample, tmp_path, steering="flavour-tag")
    assert set(jets) >= {*nets, *TAGS, "TrueParton"}
    assert_in_range(jets)
    assert areas(jets)[0] > areas(nets)[0]
    assert areas(jets)[1] > areas(nets)[1] + 0.02


def test_the_charge_is_the_electric_one(jets):
    assert np.mean(jets["QuarkCharge"][jets["TrueParton"] == 5]) < -0.2
    assert min(right_signs(jets, 5), right_signs(jets, 4)) > 0.7


def test_gluons_and_strange_quarks_of_higgs_decays_are_told_apart(tmp_path):
    found = []
    for decay in "gs":
        settings = {"Generator.z_decays": ["nu"], "Generator.higgs_decays": [decay]}
        events = tmp_path / f"{decay}.root"
        bf.run("simulate-zh", output=events, max_events=100, seed=78, set=settings)
        found.append(tagged(events, tmp_path))
    gluon, strange, parton = (
        np.concatenate([jets[key] for jets in found]) for key in ("GTag", "STag", "TrueParton")
    )
    known = parton != 0
    assert auc(gluon[known], parton[known] == 21) > 0.75
    assert auc(strange[known], abs(parton[known]) == 3) > 0.75


@pytest.mark.parametrize("edit", [WithoutLeptonID, WithoutNeutrals])
def test_a_poorer_file_still_gets_sound_tags(sample, jets, tmp_path, edit):
    poorer = tagged(sample, tmp_path, edit)
    assert_in_range(poorer)
    assert not np.allclose(poorer["BTag"], jets["BTag"], atol=0.01)
    np.testing.assert_allclose(areas(poorer), areas(jets), atol=0.03)
    assert right_signs(poorer, 5) > 0.68


@pytest.mark.parametrize("change", [{"edit": Shuffled}, {"settings": {"batch_size": 7}}])
def test_neither_the_order_of_particles_nor_the_batch_size_matters(sample, jets, tmp_path, change):
    changed = tagged(sample, tmp_path, max_events=100, **change)
    for key in TAGS:
        np.testing.assert_allclose(changed[key], jets[key][:200], atol=1e-5, rtol=0)


def test_a_reversed_field_leaves_the_charge_right(tmp_path):
    settings = {"Generator.quarks": ["b"], "Detector.field": -2.0}
    bf.run("simulate-z", output=tmp_path / "b.root", max_events=100, seed=79, set=settings)
    assert right_signs(tagged(tmp_path / "b.root", tmp_path), 5) > 0.65


def test_the_vertices_are_those_of_the_decay_chain_finder(sample, tmp_path):
    found = []
    for steering in ("flavour-tag-deep", "flavour-tag-chain"):
        jets = tagged(sample, tmp_path, steering=steering, max_events=100)
        found.append(table(tmp_path / "tags.root", "vertices") | {"BCharge": jets["BCharge"]})
    assert len(found[0]["x"]) > 50
    for key, values in found[1].items():
        np.testing.assert_allclose(found[0][key], values, rtol=1e-3, atol=1e-4, err_msg=key)


def test_jets_without_tracks_are_untagged_and_have_no_charge(sample, tmp_path):
    bare = tagged(sample, tmp_path, WithoutTracks, max_events=50)
    assert_in_range(bare)
    assert not bare["QuarkCharge"].any()
    assert np.median(bare["BTag"]) < 0.3


def test_jets_of_hundreds_of_particles_get_tags(sample, tmp_path):
    assert_in_range(tagged(sample, tmp_path, Crowded, max_events=3))


def test_the_plain_finder_is_refused_before_the_first_event(sample):
    steering = bf.Steering().include("find-vertices-chain")
    steering.add("billfish_processors.flavour.deep.tag:DeepTag")
    with pytest.raises(bf.BillfishError, match="OriginPrimary"):
        bf.run(steering, sample)


@pytest.mark.parametrize(
    ("renamed", "scale", "message"),
    [(True, 1.0, "column 0 of 'tracks' is 'd0'"), (False, 0.0, "table 'jets' must hold")],
)
def test_a_weightfile_that_does_not_match_is_refused(sample, tmp_path, renamed, scale, message):
    folder = Folder(shipped_folder("conditions"))
    (entry,) = (entry for entry in folder.tag("ild").entries if entry.payload == PAYLOAD)
    shipped = Weightfile.load(folder.read(entry))
    graph, columns = shipped.graphs[MODEL], dict(shipped.graphs[MODEL].columns)
    if renamed:
        columns["tracks"] = ("d0", *columns["tracks"][1:])
    Weightfile(
        graphs={MODEL: Graph(graph.onnx, graph.check_inputs, graph.check_outputs, columns)},
        tables={name: scale * values for name, values in shipped.tables.items()},
    ).save(tmp_path / "bad.weights")
    settings = {"conditions.testing_payloads": {PAYLOAD: str(tmp_path / "bad.weights")}}
    with pytest.raises(bf.BillfishError, match=message):
        tagged(sample, tmp_path, settings=settings)
