import zipfile

import pytest
from django.apps import apps
from django.core.files.storage import default_storage

from acquisition.services.erasure.people import erase
from acquisition.services.inclusion import set_included
from alignment.revision.changes import Kind
from alignment.services import checkpoints, proposals
from alignment.services.alignments import request_alignment
from alignment.services.decisions import apply_edit, redo, undo
from alignment.services.passes import start_pass
from alignment.services.reviews import require_review
from loomcore.messages.refusal import Conflict, Refusal
from loomcore.services.chat_callers import complete
from scriptloom.exports import export
from scriptloom.models import Release
from scriptloom.services.releases import request_release
from tests.review.small import EVENTS, holder, keys, nouns_by_label, small_script, texts_by_event
from tests.review.two_ways import BOIL, SPOON, members
from tests.revision.model import Model, tea_model
from tests.support.data import collect, run_jobs, store

pytestmark = pytest.mark.django_db(transaction=True)


@pytest.fixture
def propose(endpoint):
    def ask(scenario, model=None):
        endpoint.answer = model or tea_model()
        complete(lambda: proposals.start_revision(scenario))
        return changes_of(scenario)

    return ask


def changes_of(scenario):
    stored = proposals.stored_proposal(scenario)
    return proposals.proposal_of(stored, require_review(scenario)).changes


def script_of(scenario):
    return require_review(scenario).script


def look(script):
    steps = {step.key: (step.confidence, e and (e.id, e.label)) for step, e in script.placements()}
    return steps, nouns_by_label(script), script.scenes, dict(script.provenance)


def test_a_proposal_changes_nothing_until_accepted_and_can_be_undone(tea, propose, reviewer):
    before = look(script_of(tea))
    kinds = {change.kind for change in propose(tea)}
    assert kinds == set(Kind) - {Kind.TRACKS}
    assert look(script_of(tea)) == before

    proposals.accept(tea, reviewer)
    review = require_review(tea)
    after = look(review.script)
    assert holder(review.script, "boil water").label == "heat water"
    assert review.script.provenance["revised_by"] == "stand-in"
    assert (review.working.confirmed, review.working.decisions.checked) == (set(), set())
    assert changes_of(tea) == []

    assert look(undo(tea, reviewer).review.script) == before
    assert {change.kind for change in changes_of(tea)} == kinds
    assert look(redo(tea, reviewer).review.script) == after


def test_a_part_is_accepted_once_and_the_rest_stays_on_offer(tea, propose, reviewer, colleague):
    changes = propose(tea)
    (split,) = (change.key for change in changes if change.kind == Kind.SPLIT)
    assert proposals.accept(tea, reviewer, [split]) == "1 new event"
    script = script_of(tea)
    assert holder(script, "get a tea bag").label == "fetch tea"
    assert holder(script, "boil water") != holder(script, "fill kettle")
    with pytest.raises(Conflict, match="Nothing was accepted"):
        proposals.accept(tea, colleague, [split])
    assert Kind.MERGE in {change.kind for change in changes_of(tea)}
    assert len(changes_of(tea)) == len(changes) - 1


@pytest.mark.parametrize("is_decided_first", [True, False])
def test_a_persons_decisions_hold(tea, propose, edit, reviewer, is_decided_first):
    def decide():
        edit("different", left=keys("fill kettle"), right=keys("boil water"))
        edit("confirm", events=["e3"])
        edit("rename", event="e5", label="sip")
        edit("leave_out", steps=keys("sing a song"))
        edit("move_nouns", nouns=["kettle"], participant="p1")

    for step in (decide, lambda: propose(tea))[:: 1 if is_decided_first else -1]:
        step()
    proposals.accept(tea, reviewer)
    script = script_of(tea)
    for id in ("e1", "e2", "e3"):
        assert texts_by_event(script)[id] == texts_by_event(small_script())[id]
    assert (holder(script, "Drink").label, holder(script, "sing a song")) == ("sip", None)
    assert nouns_by_label(script)["water"] == {"water", "kettle"}


@pytest.mark.parametrize(
    "edits",
    [
        [("order", {"first": "e1", "second": "e2"})],
        [("rename", {"event": id, "label": id}) for id in ("e1", "e2")],
        [("confirm", {"events": ["e2"]})],
    ],
)
def test_a_merge_that_a_person_has_ruled_out_takes_no_step(tea, propose, edit, reviewer, edits):
    propose(tea)
    for kind, fields in edits:
        before = edit(kind, **fields)
    proposals.accept(tea, reviewer)
    after = script_of(tea)
    assert [texts_by_event(after)[id] for id in ("e1", "e2")] == [
        set(EVENTS[x]) for x in ("e1", "e2")
    ]
    assert holder(after, "boil water").label == holder(before, "boil water").label


def test_scenes_need_the_new_events_that_they_start_with(tea, propose, reviewer):
    (model := tea_model()).scenes = [("Heating", "heat water"), ("Fetching", "fetch tea")]
    (scenes,) = (one.key for one in propose(tea, model) if one.kind == Kind.SCENES)
    with pytest.raises(Refusal, match='starts with the new event "fetch tea"'):
        proposals.accept(tea, reviewer, [scenes])


def test_a_pass_does_not_start_from_a_revision_that_was_undone(tea, propose, reviewer):
    propose(tea)
    proposals.accept(tea, reviewer)
    undo(tea, reviewer)
    own = require_review(tea, start_pass(tea, reviewer)).script
    assert texts_by_event(own) == texts_by_event(small_script())


def test_a_persons_tracks_and_scenes_hold(coffee, propose, reviewer):
    for edit in (
        {"kind": "rename_track", "track": "t1", "label": "pressed"},
        {"kind": "rename_scene", "scene": "s1", "label": "Brewing"},
    ):
        apply_edit(coffee, reviewer, edit, seen=None)
    model = Model(merges={"drink": "sip"}, scenes=[("One", "boil water"), ("Two", "sip")])
    assert [change.kind for change in propose(coffee, model)] == [Kind.RENAME]


def test_an_acceptance_is_not_undone_under_a_later_edit_of_its_scenes(coffee, propose, reviewer):
    propose(coffee, Model(scenes=[("One", "boil water"), ("Two", "drink")]))
    proposals.accept(coffee, None)
    (line,) = proposals.acceptances(require_review(coffee))
    first = script_of(coffee).scenes[0].id
    apply_edit(coffee, reviewer, {"kind": "merge", "events": [BOIL, SPOON]}, seen=None)
    apply_edit(coffee, reviewer, {"kind": "rename_scene", "scene": first, "label": "A"}, seen=None)
    with pytest.raises(Conflict, match="Undo that first"):
        proposals.undo_acceptance(coffee, reviewer, line.number)
    undo(coffee, reviewer)
    proposals.undo_acceptance(coffee, reviewer, line.number)
    assert members(script := script_of(coffee)) == {"t1": "1234", "t2": "5678"}
    assert holder(script, "boil water") == holder(script, "spoon in granules")


def test_a_revision_outlives_realignment_and_takes_in_new_steps(tea, propose, reviewer):
    propose(tea)
    proposals.accept(tea, reviewer)
    before, *rest = look(script_of(tea))
    store(
        "sequence,position,text\n9,1,fill the kettle\n9,2,boil the water\n9,3,drink it",
        scenario=tea.name,
    )
    request_alignment(tea)
    run_jobs()
    after = look(script := script_of(tea))[0]
    assert {key: after[key] for key in before} == before
    assert [after["9", n][1][1] for n in (1, 2, 3)] == ["heat water", "heat water", "drink"]
    assert script.provenance["revision"] == rest[-1]["revision"]
    assert [change.kind for change in changes_of(tea) if change.flows] == []


def test_other_settings_are_refused_until_the_revision_is_undone(tea, propose, reviewer):
    propose(tea)
    proposals.accept(tea, reviewer)
    request_alignment(tea, method="default")
    with pytest.raises(Refusal, match="undo it under Revision first"):
        request_alignment(tea, granularity=2)
    undo(tea, reviewer)
    assert request_alignment(tea, granularity=2).arguments["granularity"] == 2


def test_a_checkpoint_keeps_the_confidences(tea, propose, edit, reviewer, monkeypatch):
    propose(tea)
    proposals.accept(tea, reviewer)
    undo(tea, reviewer)
    expected = look(edit("rename", event="e5", label="sip"))
    monkeypatch.setattr(checkpoints, "INTERVAL", 1)
    checkpoints.store_checkpoint(require_review(tea).replay)
    assert tea.checkpoints.exists()
    assert look(script_of(tea)) == expected


def test_excluded_answers_are_not_sent_and_do_not_come_back(tea, propose, endpoint, reviewer):
    set_included(tea.sequences.filter(key="2"), False)
    propose(tea, Model(merges={"drink": "sip"}))
    assert "cup" not in " ".join(endpoint.prompts)
    set_included(tea.sequences.filter(key="3"), False)
    proposals.accept(tea, reviewer)
    assert script_of(tea).sequence_ids == {"1", "4"}


def test_erasure_reaches_prompts_proposals_and_the_models_labels(tea, propose, reviewer):
    contributor = collect(["fill the samovar", "boil water", "drink"])
    collect(["fill the kettle", "boil water", "drink to all samovars"], person="PROLIFIC2")
    request_alignment(tea)
    run_jobs()
    model = Model(
        merges={"fill the samovar": "heat the samovar", "drink": "savour"},
        scenes=[("At the samovar", "heat the samovar"), ("After", "savour")],
    )
    propose(tea, model)
    proposals.accept(tea, reviewer)
    apply_edit(
        tea,
        reviewer,
        {"kind": "merge", "events": [holder(script_of(tea), "fill the samovar").id, "e4"]},
        seen=None,
    )
    assert "samovar" in everything_stored()
    erase(contributor)
    assert "samovar" not in everything_stored().replace("samovars", "")
    assert all(event.label for event in script_of(tea).events)
    assert holder(script_of(tea), "Drink").label == "savour"


def everything_stored():
    return str([list(model.objects.values()) for model in apps.get_models()])


def test_exports_and_the_card_name_the_model(tea, propose, reviewer, tmp_path):
    propose(tea)
    proposals.accept(tea, reviewer)
    paths = [*export("scripts", [tea], tmp_path), *export("descript", [tea], tmp_path)]
    named = {path.suffix for path in paths if b"stand-in" in path.read_bytes()}
    assert named >= {".json", ".xml", ".graphml", ".dot"}
    request_release("1.0")
    run_jobs()
    with zipfile.ZipFile(default_storage.open(Release.objects.get().bundle.name)) as bundle:
        card = bundle.read(next(x for x in bundle.namelist() if x.endswith("README.md"))).decode()
    assert "A chat model, stand-in, revised the script of making tea:** " in card
    assert "1 merge" in card
