import math

import pytest
from support.lcio_cases import hits_event
from support.lcio_writer import Col, Event, Obj, write_lcio

import billfish as bf

CELL = -(5 << 32) + 0x80000007


@pytest.fixture
def event(tmp_path):
    return bf.open(write_lcio(tmp_path / "hits.slcio", [hits_event(), hits_event()]))[1]


@pytest.mark.parametrize(
    "name", ["Crossings", "Deposits", "Cells", "Points", "Planes", "Cylinders"]
)
def test_what_all_hits_share(event, name):
    (hit,) = event[name]
    assert (hit.cell_id, hit.x, hit.y, hit.z, hit.energy) == (CELL, 1, 2, 3, 0.5)


def test_simulated_hits_lead_to_their_particles(event):
    (crossing,), (deposit,), (muon,) = event["Crossings"], event["Deposits"], event["MCParticle"]
    assert (crossing.particle, crossing.momentum, crossing.path_length) == (muon, [0, 1, 0], 0.25)
    lost, step = deposit.contributions
    assert (lost.particle, lost.energy) == (None, 0.25)
    assert (step.particle, step.length, step.pdg, step.position) == (muon, 2, 11, [4, 5, 6])


def test_a_track_has_hits_of_several_kinds(event):
    plane, point, cylinder = event["Tracks"][0].hits
    assert (plane.u, plane.v, plane.u_error, plane.v_error) == ([1, 2], [3, 4], 5, 6)
    assert (cylinder.centre, cylinder.rphi_error, cylinder.z_error) == ([1, 2], 3, 4)
    assert (point.covariance, point.quality) == ([0, 1, 2, 3, 4, 5], 2)
    assert point.raw_hits == list(event["Crossings"])
    assert event["HitLinks"][0].source == plane


def test_a_cluster_has_a_share_of_each_hit(event):
    (cluster,), (cell,) = event["Clusters"], event["Cells"]
    assert (cluster.hits, cluster.link_weights("hits")) == ([cell], [0.25])
    assert (cell.energy_error, cell.time, cell.type_code) == (0.125, 4, 3)
    assert (cell.raw_hit.amplitude, cell.raw_hit.time_stamp) == (99, 12)


@pytest.mark.parametrize("version", [(1, 6), (1, 12), (2, 8)])
def test_fields_that_flags_or_versions_leave_out(tmp_path, version):
    hit = Obj(cell=7, energy=2, particle=None, steps=[Obj(particle=None, energy=2)])
    kinds = ("SimTrackerHit", "SimCalorimeterHit", "TrackerHit")
    collections = {kind: Col(kind, [Obj(**vars(hit))]) for kind in kinds}
    collections["Untagged"] = Col("CalorimeterHit", [hit], bits=(28,))
    event = bf.open(write_lcio(tmp_path / "old.slcio", [Event(collections)], version=version))[0]
    assert [event[name][0].energy for name in collections] == [2] * 4
    assert (event["Untagged"][0].cell_id, math.isnan(event["Untagged"][0].x)) == (7, True)
