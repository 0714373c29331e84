import pytest

from acquisition.formats.reading import SUFFIXES, ReadOptions, read_corpus
from acquisition.models import Scenario
from acquisition.services.imports.files import import_sources
from acquisition.services.sequences import load_links, load_sequences
from loomcore.files.sources import read_sources
from loomcore.messages.refusal import Refusal
from scriptloom.exports import export
from tests.support.data import store

pytestmark = pytest.mark.django_db

IDS = ["1-1", "1-2", "2-1", "x"]
NAME = "../tea: a/b"
STEPS = "scenario,sequence,position,text,event\n" + "".join(
    f"{NAME},{one},{position},step {position},{event}\n"
    for one in IDS
    for position, event in ((1, "start"), (3, ""))
)
LINKS = "scenario,contributor,sequence,position,other_sequence,other_position,after_position\n"
LINKS += "".join(
    f"{NAME},w,1-1,1,{other},{answer}\n"
    for other in IDS[1:]
    for answer in ("3,", ",0", ",1", ",3", ",")
)


@pytest.mark.parametrize("formats", [["descript"], ["steps", "links"]])
def test_sequences_labels_and_links_come_back_the_same(tmp_path, formats):
    store(STEPS)
    store(LINKS)
    scenario, folder = Scenario.objects.get(), tmp_path / "out"
    for name in formats:
        export(name, [scenario], folder)
    assert list(tmp_path.iterdir()) == [folder]
    (found,) = read_corpus([folder]).scenarios
    assert (found.name, found.sequences) == (NAME, load_sequences(scenario))
    assert len(found.links) == 15
    assert set(found.links) == set(load_links(scenario))
    assert "Nothing is new" in str(import_sources(read_sources([folder], SUFFIXES), ReadOptions()))


def test_an_export_with_nothing_in_it_names_the_remedy(tmp_path):
    store()
    with pytest.raises(Refusal, match="Align the scenarios first"):
        export("scripts", list(Scenario.objects.all()), tmp_path)
