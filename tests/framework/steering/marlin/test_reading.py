from xml.etree import ElementTree

import pytest
import yaml
from hypothesis import given, settings
from hypothesis import strategies as st
from support.marlin_jobs import converted, job, processor

import billfish as bf
from billfish.steering.marlin.conditions import as_cut
from billfish.steering.marlin.conversion import convert
from billfish.steering.marlin.lenient_xml import parse_file
from billfish.steering.marlin.notes import Notes
from billfish.steering.nodes import Budget, Place, Text
from billfish.variables import Expression


def inputs(folder, parameter, *sections, overrides=()):
    text = job("", f"<global>{parameter}</global>", *sections)
    return converted(folder, text, overrides)[0].get("input")


@pytest.mark.parametrize(
    ("parameter", "expected"),
    [
        ('<parameter name="LCIOInputFiles"> a&&b\n c&amp;&#233; </parameter>', ["a&&b", "c&é"]),
        ('<parameter name="LCIOInputFiles" value="a<b">c</parameter>', ["a<b"]),
        ("<parameter name=LCIOInputFiles value=d/a.slcio/>", ["d/a.slcio"]),
        ("<parameter name='LCIOInputFiles'value='a'/>", ["a"]),
        ('<parameter name="LCIOInputFiles">a<!-- x -- y -->b</parameter>', ["a", "b"]),
        ('<-- parameter name="LCIOInputFiles" value="a" /-->', None),
        ('<parameter name="LCIOInputFiles" value="a"/>' * 2, ["a", "a"]),
        ('<parameter name="LCIOInputFiles"><![CDATA[a<b]]></parameter>', ["a<b"]),
    ],
)
def test_what_marlin_accepts(tmp_path, parameter, expected):
    assert inputs(tmp_path, parameter) == expected


def test_entities_of_a_document_type_stay_text(tmp_path):
    doctype = '<!DOCTYPE marlin [<!ENTITY x "expanded">]>'
    text = doctype + job("", '<global><parameter name="LCIOInputFiles" value="&x;"/></global>')
    assert converted(tmp_path, text)[0]["input"] == ["&x;"]


def test_a_file_from_windows_with_an_old_comment(tmp_path):
    text = job("", '<global><parameter name="SkipNEvents">\n010</parameter></global>')
    path = tmp_path / "mon job é.xml"
    path.write_bytes(b"\xef\xbb\xbf <?xml?><!-- caf\xe9 -->" + text.replace("\n", "\r\n").encode())
    assert "skip_events: 8\n" in convert([path]).text


def test_well_formed_files_read_as_by_a_conforming_parser(shared):
    def ours(element):
        words = " ".join(element.texts).split()
        return element.tag, element.attributes.keys(), words, [ours(c) for c in element.children]

    def theirs(element):
        words = " ".join(filter(None, [element.text, *(child.tail for child in element)])).split()
        children = [theirs(child) for child in element if isinstance(child.tag, str)]
        return element.tag, element.attrib.keys(), words, children

    compared = 0
    for path in (shared / "data/marlin-steering").rglob("*.xml"):
        parser = ElementTree.XMLParser(target=ElementTree.TreeBuilder(insert_comments=True))
        try:
            expected = theirs(ElementTree.parse(path, parser).getroot())
        except ElementTree.ParseError:
            continue
        assert [ours(each) for each in parse_file(path, Budget(), Notes())] == [expected], path
        compared += 1
    assert compared > 15


def test_constants_and_includes(tmp_path):
    (tmp_path / "a_250.xml").write_text('<constant name="B" value="b${E}"/><constant name="C"/>')
    (tmp_path / "b250.xml").write_text('<constant name="D">${B}${C}.slcio</constant>')
    constants = """<constants><constant name="E" value="91"/>
        <include ref="a_${E}.xml"/><include ref="${B}.xml"/></constants>"""
    parameter = '<parameter name="LCIOInputFiles" value="${D}"/>'
    assert inputs(tmp_path, parameter, constants, overrides=["constant.E=250"]) == ["b250.slcio"]
    with pytest.raises(bf.BillfishError, match=r"job.xml:5: .*'a_250.xml'.* --constant E="):
        inputs(tmp_path, parameter, constants)


def test_a_members_value_wins_over_its_groups(tmp_path):
    shared = {"Mode": "DurhamNJet", "InputCollection": "PFOs", "NJetRequested": 2}
    group = "".join(f'<parameter name="{key}" value="{value}"/>' for key, value in shared.items())
    finder = "SatoruJetFinderProcessor"
    group += processor("A", finder, OutputCollection="JA", NJetRequested=" ")
    group += processor("B", finder, OutputCollection="JB", NJetRequested=4)
    group += processor("C", finder, OutputCollection="JC", NJetRequested=4)
    text = job('<group name="G"/>', f'<group name="G">{group}</group>')
    steering, _ = converted(tmp_path, text, ["C.NJetRequested=6"])
    assert [entry["njets"] for entry in steering["processors"]] == [2, 4, 6]


def _longer(inner):
    def joined(first, rest):
        text, value = first
        for operator, (other, holds) in rest:
            text = f"{text} {operator} {other}"
            value = (value and holds) if operator == "&&" else (value or holds)
        return f"({text})", value

    rest = st.lists(st.tuples(st.sampled_from(["&&", "||"]), inner), max_size=4)
    return st.builds(joined, inner, rest) | inner.map(lambda each: (f"!{each[0]}", not each[1]))


CONDITIONS = st.recursive(
    st.sampled_from([("True", True), ("false", False)]), _longer, max_leaves=9
)


@settings(max_examples=200, derandomize=True, deadline=None)
@given(st.lists(CONDITIONS, min_size=1, max_size=2))
def test_conditions_run_from_left_to_right(conditions):
    texts = [Text(t[1:-1] if t[0] == "(" else t, Place("job.xml")) for t, _ in conditions]
    cut = Expression(as_cut(texts, str) or "true")
    assert cut.passes(bf.Batch([0])).item() == all(holds for _, holds in conditions)


OPEN_COMMENT = '<!--parameter name="A">1</parameter>\n</global><!-- note -->'
NESTED_COMMENT = '<!-- <a/>\n<processor name="A" type="B"><!-- note --></processor> -->'
SELECTOR = processor("A", "EventSelector")
DOUBLING = "".join(f'<constant name="c{n + 1}" value="${{c{n}}}${{c{n}}}"/>' for n in range(60))


def test_a_comment_left_open_ends_with_its_line(tmp_path):
    steering, notes = converted(tmp_path, job("A", "<global>", OPEN_COMMENT, SELECTOR))
    assert steering["processors"][0]["name"] == "A"
    assert "job.xml:4: this comment is never closed" in notes


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "it has no <marlin> element"),
        ("<gear/>", "detector geometry"),
        ("<marlin/>", "exactly one <execute>"),
        (job("")[:-3], "xml:3: a < that opens no tag"),
        (job("", "<global>"), "xml:4: </marlin> comes while <global> of line 3 is open"),
        (job("", "<!-- never"), "xml:3: this comment is never closed"),
        (job("", NESTED_COMMENT), "opens on line 3 holds another <!--"),
        (job("", '<a b="1" b="2"/>'), "two b attributes"),
        (job("A A", SELECTOR), "listed twice"),
        (job("A", SELECTOR, SELECTOR), "xml:4: the processor 'A' is defined twice"),
        (job('<processor name="${X}"/>'), "no constant 'X'"),
        (job('<processor name="A" condition="B &&"/>', SELECTOR), "names no processor"),
        (job('<processor name="A" condition="true & true"/>', SELECTOR), "unexpected '&'"),
        (job(f'<processor name="A" condition="{"(" * 5000}"/>', SELECTOR), "nested more deeply"),
        (job("", '<include ref="job.xml"/>'), "cannot include another"),
        ("<a>" * 5000, "nested more deeply"),
        (job("", f'<constants><constant name="c0" value="x"/>{DOUBLING}</constants>'), "limit"),
    ],
    ids=lambda value: value[:30],
)
def test_what_is_ambiguous_or_broken_names_its_cause(tmp_path, text, cause):
    with pytest.raises(bf.BillfishError, match=cause):
        converted(tmp_path, text)


@pytest.mark.parametrize("override", ["constant.X=1", "B.Key=1", "Key=1"])
def test_an_override_must_lead_somewhere(tmp_path, override):
    with pytest.raises(bf.BillfishError):
        converted(tmp_path, job("A", SELECTOR), [override])


def test_a_fragment_converts_by_itself_and_lists_the_constants_that_it_lacks(tmp_path):
    (path := tmp_path / "part.xml").write_text(
        """<constant name="Least" value="2"/>
        <processor name="Fast" type="SelectReconstructedParticle">
          <parameter name="inputCollectionName">${Input}</parameter>
          <parameter name="outputCollectionName">Fast</parameter>
          <parameter name="MinimumMomentum">${Least}</parameter>
        </processor>"""
    )
    result = convert([path])
    (entry,) = yaml.safe_load(result.text)["processors"]
    assert (entry["type"], entry["cut"]) == ("Select", "p > 2.0")
    assert result.notes.unmapped == [f"{path}:3: ${{Input}}, which the including job defines."]
