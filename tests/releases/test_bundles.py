import hashlib
import io
import json
import zipfile

import networkx as nx
import pytest
from django.core.files.storage import default_storage
from hypothesis import given
from hypothesis import strategies as st

from acquisition.corpus.ids import find_contacts
from acquisition.formats.reading import read_corpus
from acquisition.models import Scenario
from acquisition.services.erasure.people import erase
from acquisition.services.sequences import load_sequences
from alignment.services.alignments import request_alignment
from alignment.services.decisions import apply_edit
from alignment.services.versions import approve
from loomcore.messages.refusal import Refusal
from loomcore.models import Job
from scriptloom.exports.release import bundle
from scriptloom.exports.release.dataset import assign_splits
from scriptloom.models import Release
from scriptloom.services.clearances import decide_hold, find_holds
from scriptloom.services.releases import copy_bundle, open_bundle, request_release
from tests.support.data import TEA, collect, parse, run_jobs, store
from textmapping.services.mappings import request_mapping

STEPS = ["boil water", "pour water", "drink my secret blend"]


@pytest.fixture
def tea(transactional_db):
    store(TEA + "making tea,3,1,=1+1\nmaking tea,3,3,😀 <b>|\n")
    request_alignment(scenario := Scenario.objects.get())
    run_jobs()
    return scenario


def build(version="1.0", **details):
    job = request_release(version, **details)
    run_jobs()
    return Job.objects.get(pk=job.pk)


def files(version="1.0"):
    with open_bundle(Release.objects.get(version=version)) as bundle:
        archive = zipfile.ZipFile(bundle)
        return {name: archive.read(name) for name in archive.namelist()}


def test_a_release_is_the_same_when_built_again_and_stays_when_the_project_changes(tea):
    build()
    first = files()
    assert "the same byte for byte" in build().message
    store(TEA.replace("boil water", "heat water"))
    assert "stays as it is" in build().message
    assert files() == first
    with pytest.raises(Refusal, match="frozen"):
        request_release("1.0", title="Another")


def test_the_bundle_holds_each_format_with_its_checksum(tea):
    build()
    found = files()
    listed = dict(line.split("  ")[::-1] for line in found.pop("SHA256SUMS").decode().splitlines())
    assert listed == {name: hashlib.sha256(data).hexdigest() for name, data in found.items()}
    script = json.loads(found["scripts/making-tea.json"])
    graph = nx.read_graphml(io.BytesIO(found["scripts/making-tea.graphml"]))
    assert set(graph.edges) == {(edge["from"], edge["to"]) for edge in script["edges"]}
    assert found["scripts/making-tea.pdf"].startswith(b"%PDF")
    assert found["scripts/making-tea.dot"].startswith(b"digraph")

    splits = b"".join(data for name, data in found.items() if name.startswith("data/sequences"))
    from_splits = sorted(parse(splits, "a.jsonl").sequences, key=lambda one: one.id)
    assert from_splits == parse(found["steps/steps.csv"]).sequences


@pytest.mark.slow
@pytest.mark.once
def test_datasets_loads_the_folder(tea, tmp_path, monkeypatch):
    import datasets

    monkeypatch.setattr(datasets.config, "HF_UPDATE_DOWNLOAD_COUNTS", False)
    store('{"id": "a", "text": "I made tea."}', "a.jsonl", scenario="making tea")
    build()
    with open_bundle(Release.objects.get()) as bundle:
        zipfile.ZipFile(bundle).extractall(folder := tmp_path / "release")
    sequences = datasets.load_dataset(str(folder), cache_dir=tmp_path)
    assert sequences.num_rows == {"train": 1, "validation": 1, "test": 1}
    stories = datasets.load_dataset(str(folder), "stories", cache_dir=tmp_path)
    assert stories["train"][0]["text"] == "I made tea."


def test_a_release_holds_the_approved_script_and_says_so(tea, admin_user):
    apply_edit(tea, admin_user, {"kind": "rename", "event": "e1", "label": "approved"}, seen=None)
    approve(tea, admin_user, seen=None)
    apply_edit(tea, admin_user, {"kind": "rename", "event": "e1", "label": "later"}, seen=None)
    build()
    assert b'"label": "approved"' in files()["scripts/making-tea.json"]
    assert b"| 1 | yes | default |" in files()["README.md"]


def test_the_card_tells_of_the_campaign_and_nothing_names_a_platforms_id(tea):
    contributor = collect(STEPS)
    build(licence="cc-by-4.0", authors="A & B")
    everything, card = b"".join(files().values()), files()["README.md"].decode()
    assert contributor.pseudonym.encode() in everything
    assert b"PROLIFIC1" not in everything
    consent = tea.campaigns.get().wording.texts["consent"]
    for fact in ("license: cc-by-4.0", "Pay: £", r"{A \& B}", consent.splitlines()[0]):
        assert fact in card


def test_erasure_withdraws_the_releases_that_hold_the_person(tea):
    build("1.0")
    contributor = collect(STEPS)
    build("2.0")
    stored = Release.objects.get(version="2.0").bundle.name
    erase(contributor)
    assert dict(Release.objects.values_list("version", "state")) == {
        "1.0": "built",
        "2.0": "withdrawn",
    }
    assert not default_storage.exists(stored)
    build("3.0")
    assert b"secret" not in b"".join(files("3.0").values())


def test_an_erasure_during_a_build_fails_it(tea, monkeypatch):
    contributor = collect(STEPS)
    pack = bundle.pack
    monkeypatch.setattr(bundle, "pack", lambda *given: (pack(*given), erase(contributor)))
    assert "erased meanwhile" in build().message
    assert not Release.objects.get().bundle


def test_a_build_never_freezes_details_that_changed_under_it(tea, monkeypatch):
    pack = bundle.pack

    def pack_and_ask_again(*given):
        monkeypatch.undo()
        pack(*given)
        request_release("1.0", title="Second")

    monkeypatch.setattr(bundle, "pack", pack_and_ask_again)
    build(title="First")
    assert b"# Second" in files()["README.md"]


def test_a_release_can_be_imported(tea, tmp_path):
    collect(STEPS)
    build()
    bundle = copy_bundle(Release.objects.get(), tmp_path)
    zipfile.ZipFile(bundle).extractall(tmp_path / "folder" / "release")
    for path in (bundle, tmp_path / "folder"):
        assert read_corpus([path]).sequences == load_sequences(tea)
        assert not read_corpus([path]).notes


def test_a_frozen_release_keeps_its_scenarios(tea):
    store("wait\nride", "a.txt", scenario="bus")
    build()
    with pytest.raises(Refusal, match="To change its scenarios"):
        request_release("1.0", [tea])


def test_a_release_takes_only_its_details(tea):
    with pytest.raises(Refusal, match="Choose from: authors, description, licence"):
        request_release("1.0", license="cc0-1.0")


@pytest.mark.parametrize(
    "steps", [["1. boil", "2. drink"], ["- boil", "- drink"], ["boil", "NA"], ["boil", '["tea"]']]
)
def test_an_untidy_answer_stays_as_it_is_through_export_and_import(tea, steps):
    collect(steps)
    build()
    exported = parse(files()["steps/steps.csv"]).sequences
    assert [step.text for step in exported[-1].steps] == steps
    assert not store(files()["steps/steps.csv"]).added


def test_an_old_export_brings_back_no_numbered_answer_that_was_erased(tea):
    contributor = collect(["1. boil", "2. drink"])
    build()
    export = files()["steps/steps.csv"]
    erase(contributor)
    assert str(store(export)).startswith("Nothing is new")


@pytest.mark.parametrize(
    "text", ["a [AT] example.org", "a at example dot org", "555\u20110100", "id A1BCDEFGHIJKLM"]
)
def test_disguised_contacts_and_platform_ids_are_held(db, text):
    store(f"boil\n{text}", "a.txt", scenario="tea")
    assert [hold.text for hold in find_holds()] == [text]


def test_contact_details_wait_for_a_decision(tea, admin_client):
    store(
        "boil\nwrite to someone@example.org\n\nboil\nring 020 7946 0000", "a.txt", scenario=tea.name
    )
    with pytest.raises(Refusal, match="may stand in 2 answers"):
        request_release("1.0")
    assert "someone@example.org" in admin_client.get("/admin/releases/").text
    email, phone = find_holds()
    admin_client.post("/admin/releases/held/", {"leave_out": email.id})
    decide_hold(phone.id, keep=True, decided_by="owner")
    admin_client.post(
        "/admin/releases/", {"version": "1.0", "title": "T", "licence": "other", "seed": 1}
    )
    run_jobs()
    everything = b"".join(files().values())
    assert b"7946" in everything
    assert b"example.org" not in everything


@pytest.mark.parametrize(
    ("text", "found"),
    [
        ("call +1 (202) 555-0100 now", ["+1 (202) 555-0100"]),
        ("mail a.b(at)example.org.", ["a.b(at)example.org"]),
        ("bake at 350 for 30-35 minutes @ home on 2026-10-26, add 1 1/2 cups", []),
    ],
)
def test_contacts_are_told_from_amounts(text, found):
    assert find_contacts(text) == found


@given(st.lists(st.text(max_size=4), min_size=3, unique=True), st.integers())
def test_splits_are_seeded_complete_and_blind_to_order(ids, seed):
    splits = assign_splits(ids, str(seed))
    assert splits == assign_splits(ids[::-1], str(seed))
    assert (set(splits), set(splits.values())) == (set(ids), {"train", "validation", "test"})


@pytest.mark.english
def test_a_release_waits_until_its_stories_are_mapped_to_its_script(tea, admin_user):
    store('{"id": "a", "text": "I boiled the water."}', "a.jsonl", scenario="making tea")
    request_mapping(tea)
    run_jobs()
    apply_edit(tea, admin_user, {"kind": "merge", "events": ["e1", "e2"]}, seen=None)
    assert "has changed since its stories were mapped" in build().message
    request_mapping(tea)
    assert build().state == "done"
    assert b"ScrEv_" in files()["inscript/corpus/making-tea/making-tea_story_001.xml"]
