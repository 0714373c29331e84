import zipfile

import pytest

from acquisition.corpus.records import StepKey
from acquisition.formats.reading import read_corpus
from loomcore.files import sources
from loomcore.messages.refusal import Refusal
from tests.support.data import parse

SEQUENCES = """<scripts><script id="7" source="2">
<item slot="1" original="Boil water " ></item>
<item slot="3" original="Pour &amp; wait" ></item>
</script></scripts>"""
SETS = """<scripts><label type="PARAPHRASE" event="boil">
<item source="2" script="7" slot="1" total_slots="2" original="Boil the water"></item>
</label></scripts>"""


def archive(path, files):
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as file:
        for name, content in files.items():
            file.writestr(name, content)
    return path


def test_a_release_gives_sequences_with_their_reference_events(tmp_path):
    files = {
        "gold/making tea.new.xml": SETS,
        "esds/making tea.new.xml": SEQUENCES,
        "__MACOSX/._making tea.new.xml": "junk",
        "README.txt": "About",
    }
    (sequence,) = read_corpus([archive(tmp_path / "release.zip", files)]).sequences
    assert (sequence.scenario, sequence.id) == ("making tea", "2-7")
    assert [(s.position, s.text, s.event) for s in sequence.steps] == [
        (1, "Boil water", "boil"),
        (3, "Pour & wait", ""),
    ]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (SEQUENCES.replace("&amp;", "&"), "tea.xml, line 3: The XML is broken"),
        (SEQUENCES.replace(' slot="3"', ""), 'line 3: <item> has no "slot"'),
        ("<html/>", "not <html>"),
        (" ", "The file is empty"),
        (f'<!DOCTYPE s [<!ENTITY e SYSTEM "other.txt">]>{SEQUENCES}', "declares entities"),
    ],
)
def test_bad_xml_is_refused_with_its_line(content, message):
    with pytest.raises(Refusal, match=message):
        parse(content, "tea.xml")


def test_a_dtd_is_never_read(tmp_path):
    (dtd := tmp_path / "defaults.dtd").write_text("this would not parse")
    assert parse(f'<!DOCTYPE scripts SYSTEM "{dtd}">{SEQUENCES}', "tea.xml").sequences


def test_an_archive_writes_nothing(tmp_path, monkeypatch):
    (inner := tmp_path / "inner").mkdir()
    monkeypatch.chdir(inner)
    path = archive(inner / "a.zip", {"../out.xml": SEQUENCES, "tea.xml": SEQUENCES})
    assert read_corpus([path]).sequences
    assert sorted(tmp_path.rglob("*")) == [inner, path]


def test_an_archive_that_unpacks_past_the_limit_is_refused(tmp_path, monkeypatch):
    monkeypatch.setattr(sources, "MAX_UNPACKED_MB", 1)
    path = archive(tmp_path / "a.zip", {"a.csv": "x" * 2**20, "b.csv": "x"})
    with pytest.raises(Refusal, match="1 MB unpacked"):
        read_corpus([path])


def test_both_kinds_of_link_file_are_read_without_their_gold():
    later = (
        "tea.csv.xml,workerId,lhs_script, rhs_script,lhs_item, result, goldenStandard\n"
        + "".join(
            f"tea.csv.xml,W1,1,2,3,{result},9\n"
            for result in ("4", "before_1", "between_2_3", "after_8", "noLinkingPossible")
        )
    )
    pilot = (
        "Scenario,WorkerId,lhs_script,rhs_script,lhs_item,rhs_item,before_item,after_item\n"
        + "".join(f"tea.csv.xml,W1,1,2,3,{x}\n" for x in ("4,,", ",1,", ",3,2", ",,8", ",,"))
    )
    for content, source in ((later, "2"), (pilot, "1")):
        links = parse(content).scenarios[0].links
        assert {link.step for link in links} == {StepKey(f"{source}-1", 3)}
        answers = [(link.other_position, link.after_position) for link in links]
        assert answers == [(4, None), (None, 0), (None, 2), (None, 8), (None, None)]
