"""An LCIO event with every type, whose numbers are all exact in single precision."""

from support.lcio_writer import Col, Double, Event, Obj, charged


def full_event(**options):
    quark = Obj(pdg=5, status=2, momentum=(3, 0, 4), mass=12, endpoint=(0.1, 0.2, 0.3), time=0.5)
    vars(quark).update(end_momentum=(1, 2, 3), spin=(0, 0, -1), colour=(501, 0))
    pion = Obj(pdg=211, status=1, parents=[quark, None], vertex=(0.1, 0.2, 0.3), charge=1)
    photon = Obj(pdg=22, status=1, parents=[quark])
    first, track = charged(pt=2, d0=0.25, z0=-0.5, covariance=range(1, 16))
    second, other = charged(pt=4, phi=1.5, charge=-1)
    vars(track).update(dedx=0.125, holes=2, radius=16, segments=[other])
    inner = Obj(energy=1, ids=[Obj(pdg=22, values=[7])])
    cluster = Obj(energy=8, position=(1, 2, 3), energies=[6, 2], shape=[0.5], clusters=[inner])
    ids = [Obj(algorithm=4, pdg=13, values=[0.5]), Obj(algorithm=2, pdg=211, values=[0.25, 0.75])]
    vars(first).update(clusters=[cluster], ids=ids, id_used=ids[1], covariance=range(10))
    jet = Obj(daughters=[second, None, first], mass=1.5)
    vertex = Obj(position=(1, 2, 3), chi2=4, covariance=range(6), particle=jet, values=[9])
    first.start_vertex = vertex
    names = {
        "PIDAlgorithmTypeID": [2, 4],
        "PIDAlgorithmTypeName": ["Tag", "Muon"],
        "ParameterNames_Tag": ["B", "C"],
        "ParameterNames_Muon": ["Score"],
    }
    ends = {"FromType": ["ReconstructedParticle"], "ToType": ["MCParticle"]}
    links = [Obj(source=first, target=pion, weight=0.5), Obj(source=second, target=None, weight=1)]
    generic = Obj(ints=[1, -2], floats=[0.5], doubles=[0.1, 0.2])
    collections = {
        "MCParticle": Col("MCParticle", [pion, quark, photon]),
        "MarlinTrkTracks": Col("Track", [other, track], bit31=True),
        "Clusters": Col("Cluster", [cluster, inner], bit31=True),
        "PandoraPFOs": Col("ReconstructedParticle", [first, second], names),
        "Jets": Col("ReconstructedParticle", [jet], {"YMinus": [0.25]}),
        "Picked": Col("ReconstructedParticle", [jet, second], subset=True),
        "Vertices": Col("Vertex", [vertex]),
        "RecoMCTruthLink": Col("LCRelation", links, ends, bit31=True),
        "Ints": Col("LCIntVec", [Obj(values=[1, -2]), Obj(values=[])]),
        "Floats": Col("LCFloatVec", [Obj(values=[0.5])]),
        "Texts": Col("LCStrVec", [Obj(values=["", "é\udcff", "four"])]),
        "Fixed": Col("LCGenericObject", [generic, Obj(**vars(generic))], bit31=True),
        "Free": Col("LCGenericObject", [Obj(ints=[3]), Obj(doubles=[0.3])]),
    }
    parameters = {"n": [1, 2], "x": [0.5], "fine": [Double(0.1)], "who": ["me"], "_weight": [0.25]}
    return Event(collections, parameters=parameters, **options)


def hits_event(**options):
    """Every kind of hit with all its optional fields, and the track and cluster made of them."""
    muon = Obj(pdg=13, status=1)
    common = {"cell": -(5 << 32) + 0x80000007, "position": (1, 2, 3), "energy": 0.5, "time": 4}
    crossing = Obj(**common, particle=muon, momentum=(0, 1, 0), length=0.25, quality=1 << 30)
    step = Obj(particle=muon, energy=0.5, time=1, length=2, pdg=11, position=(4, 5, 6))
    deposit = Obj(**common, steps=[Obj(particle=None, energy=0.25), step])
    reading = Obj(cell=common["cell"], amplitude=99, time=12)
    cell = Obj(**common, energy_error=0.125, type=3, raw=reading)
    pulse = Obj(cell=1, charge=2)
    point = Obj(**common, errors=range(6), raw=[pulse, crossing], energy_error=0.125, quality=2)
    plane, cylinder = Obj(**common, errors=range(1, 7)), Obj(**common, errors=range(1, 5))
    particle, track = charged()
    track.points = [plane, point, None, cylinder]
    cluster = Obj(cells=[(None, 0.75), (cell, 0.25)])
    links = {"FromType": ["TrackerHit"], "ToType": ["SimTrackerHit"]}
    collections = {
        "MCParticle": Col("MCParticle", [muon]),
        "Crossings": Col("SimTrackerHit", [crossing], bits=(29, 30)),
        "Deposits": Col("SimCalorimeterHit", [deposit], bits=(28, 29, 31)),
        "Readings": Col("RawCalorimeterHit", [reading], bits=(27, 29)),
        "Cells": Col(
            "CalorimeterHit", [cell], {"CellIDEncoding": ["a:32,b:-32"]}, bits=(26, 27, 29, 31)
        ),
        "Pulses": Col("TrackerPulse", [pulse]),
        "Points": Col("TrackerHit", [point], bits=(31,)),
        "Planes": Col("TrackerHitPlane", [plane], bits=(31,)),
        "Cylinders": Col("TrackerHitZCylinder", [cylinder], bits=(31,)),
        "HitLinks": Col("LCRelation", [Obj(source=plane, target=crossing)], links),
        "MarlinTrkTracks": Col("Track", [track], bit31=True),
        "Clusters": Col("Cluster", [cluster], bit31=True),
        "PandoraPFOs": Col("ReconstructedParticle", [particle]),
    }
    return Event(collections, **options)
