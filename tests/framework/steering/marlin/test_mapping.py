import numpy as np
import pytest
import uproot
import yaml
from support.marlin_jobs import converted, job, processor
from typer import Typer
from typer.testing import CliRunner

import billfish as bf
from billfish.cli.check import check
from billfish.cli.convert import convert as convert_command
from billfish.steering.marlin.conversion import convert

DST = "data/lcio/DST01-06_ppr004_bbcsdu.slcio"
STEPS = ["truejetflavour", "ipfit", "zvres", "fti", "ft", "Bvertexcharge", "Cvertexcharge"]


def test_every_real_job_converts_and_passes_the_check(shared, tmp_path):
    folder = shared / "data/marlin-steering"
    jobs = [path for path in folder.rglob("*.xml") if "gear" not in path.name]
    assert len(jobs) == 34
    for path in jobs:
        given = ["constant.DetectorModel=ILD_l5_o1_v02"] * (path.name == "MarlinStdReco.xml")
        (tmp_path / "job.yaml").write_text(convert([path], given).text)
        check(str(tmp_path / "job.yaml"))
    for path in set(folder.rglob("*.xml")) - set(jobs):
        with pytest.raises(bf.BillfishError, match="geometry"):
            convert([path])


def tagged_jets(shared, folder, text, table, **options):
    (folder / "job.yaml").write_text(text)
    bf.run(folder / "job.yaml", shared / DST, folder / "out.root", progress=False, **options)
    return uproot.open(folder / "out.root")[table].arrays(library="np")


def stored(shared, key):
    jets = (jet for event in bf.open(shared / DST) for jet in event["Durham_6Jets"])
    return np.array([jet.extra_info[key] for jet in jets])


def test_the_production_job_finds_the_vertices_that_marlin_stored(shared, tmp_path):
    text = convert([shared / "data/marlin-steering/ildconfig-2008/stdreco_IN.xml"]).text
    own_jets = {"JetFinder_6Jets.existing": "Durham_6Jets"}
    jets = tagged_jets(shared, tmp_path, text, "Durham_6Jets", set=own_jets)
    assert np.mean(jets["NumVertices"] == stored(shared, "LCFIFlavourTag_NumVertices")) > 0.93


def test_the_joined_steps_tag_real_jets(shared, tmp_path):
    paths = [shared / f"data/marlin-steering/lcfivertex/{step}.xml" for step in STEPS]
    result = convert(paths, renamed={"Jets": "Durham_6Jets", "SelectedRecoParticles": "Particles"})
    assert "b3_D0CutValue = 5O: not a number" in result.text
    jets = tagged_jets(shared, tmp_path, result.text, "jets")
    flavour = stored(shared, "MCTruth_TrueJetFlavour")
    assert jets["BTag"][flavour == 5].mean() > 0.6
    assert jets["BTag"][flavour == 1].mean() < 0.2
    assert np.isfinite([jets["BCharge"], jets["CCharge"], jets["TrueJetFlavour"]]).all()


def events_after(shared, folder, text):
    steering, _ = converted(folder, text)
    bf.run(steering | {"format": "events"}, shared / DST, folder / "out.root", progress=False)
    return list(bf.open(folder / "out.root"))


def test_track_cuts_in_either_direction(shared, tmp_path):
    cuts = {"b1_D0Enable": "true", "b2_D0CutLowerThan": "TRUE", "b3_D0CutValue": 0.1}
    cuts |= {"e1_Z0ErrEnable": 1, "e3_Z0ErrCutValue": 1e-4, "SubParticleLists": "false"}
    cut = processor("Cut", "RPCutProcessor", InputRCPCollection="PandoraPFOs", **cuts)
    setting = {"algorithm": "ee_kt_algorithm", "clusteringMode": "ExclusiveNJets 2"}
    finder = processor("Find", "FastJetProcessor", recParticleIn="CutJets", jetOut="J", **setting)
    total = 0
    for event in events_after(shared, tmp_path, job("Cut Find", cut, finder)):
        charged = [(p, p.tracks[0]) for p in event["PandoraPFOs"] if p.charge and p.tracks]
        passing = {p for p, t in charged if abs(t.d0) >= 0.1 and 0 < t.covariance[9] <= 1e-4}
        assert {particle for jet in event["J"] for particle in jet.daughters} == passing
        total += len(passing)
    assert total > 50


def test_the_conversion_tagger_takes_out_v0s_alone(shared, tmp_path):
    tagger = processor("Tag", "ConversionTagger", InputCollections="PandoraPFOs", PdgToTag=310)
    events = events_after(shared, tmp_path, job("Tag", tagger))
    gone = [p for e in events for p in set(e["PandoraPFOs"]) - set(e["V0VetoPandoraPFOs"])]
    assert gone
    assert all(p.pdg == 310 or p.tracks[0].extra_info["V0Parent"] == 310 for p in gone)


def test_a_conditional_output_keeps_the_selected_events(shared, tmp_path):
    lists = {"A": "1 4017785 2 4017785", "B-1": "3 4017785 4 9", "C": "2 4017785 3 4017785"}
    selectors = [processor(name, "EventSelector", EventList=each) for name, each in lists.items()]
    execute = "".join(f'<processor name="{name}"/>' for name in lists)
    execute += '<if condition="A || B-1 && C"><processor name="Out"/></if>'
    output = processor("Out", "LCIOOutputProcessor", DropCollectionNames="V0Vertices")
    events = events_after(shared, tmp_path, job(execute, *selectors, output))
    assert [event.event for event in events] == [2, 3]
    assert "V0Vertices" not in events[0]


def test_an_lcio_output_stays_one(shared, tmp_path):
    output = processor(
        "Out", "LCIOOutputProcessor", LCIOOutputFile="dst", DropCollectionNames="IPVertex"
    )
    steering, _ = converted(tmp_path, job("Out", output))
    (tmp_path / "job.yaml").write_text(yaml.safe_dump(steering))
    bf.run(tmp_path / "job.yaml", shared / DST, max_events=2, progress=False)
    written = bf.open(tmp_path / "dst.slcio")
    assert (written.format, len(written)) == ("LCIO", 2)
    assert set(bf.open(shared / DST).collections) - set(written.collections) == {"IPVertex"}


def test_all_that_is_not_mapped_is_listed(tmp_path):
    finder = processor("Z", "ZVTOP_ZVRESProcessor", TwoTrakCut=5, ResolverCut="0,5", IPWeighting=2)
    execute = '<processor name="U"/><processor name="Gone"/><processor name="Z" condition="U.ok"/>'
    steering, notes = converted(tmp_path, job(execute, processor("U", "Unknown\nkey: 1"), finder))
    for expected in (
        "3: U (Unknown key: 1)",
        "'Gone'",
        "Z.TwoTrakCut",
        "0,5: not a number",
        "U.ok",
    ):
        assert expected in notes
    entry = steering["processors"][-1]
    assert (entry["if"], entry["ip_weight"], "resolver_cut" in entry) == ("false", 2, False)
    assert list(steering) == ["processors", "tables"]


def test_the_command_writes_the_notes_twice_and_replaces_nothing(tmp_path):
    app = Typer()
    app.command()(convert_command)
    source, output = tmp_path / "job.xml", tmp_path / "job.yaml"
    source.write_text(job("U", processor("U", "Unknown")))
    arguments = [str(source), "-o", str(output)]
    assert "U (Unknown)" in CliRunner().invoke(app, arguments).stderr
    assert "U (Unknown)" in output.read_text()
    assert "--overwrite" in str(CliRunner().invoke(app, arguments).exception)
    refused = CliRunner().invoke(app, [str(source), "-o", str(source), "--overwrite"])
    assert "never replaces an XML file" in str(refused.exception)
