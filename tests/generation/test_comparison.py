"""A draft against the crowd. The sample's sequences and a few lists stand in for a model's."""

from dataclasses import replace

import pytest

import scriptloom
from alignment.script.assembly import assemble
from alignment.script.structure import Description, Event
from prediction.formats.step_lists import as_records
from prediction.generator import joining
from prediction.generator.comparison import compare_scripts

TEA, DOG = "making tea", "walk the dog"
USUAL = ("fill the kettle", "boil the water", "put a tea bag in the mug", "drink the tea")


def script_of(sequences, prefix="", unassigned=()):
    """Each wording is an event, so that no induction is needed."""
    steps = [
        Description(one.id, step.position, step.text)
        for one in as_records(TEA, sequences, prefix)
        for step in one.steps
    ]
    texts = [x for x in dict.fromkeys(step.text for step in steps) if x not in unassigned]
    events = [Event(x, x, tuple(step for step in steps if step.text == x)) for x in texts]
    return assemble(TEA, events, [step for step in steps if step.text in unassigned])


@pytest.fixture(scope="module")
def crowd(examples):
    return scriptloom.induce(examples[TEA][::2], TEA)


def test_a_comparison_finds_what_is_covered_missed_invented_and_turned_round():
    crowd = scriptloom.induce([USUAL] * 4, TEA)
    steps = ("drink your tea", "boil water", DOG, "fill kettle")
    found = scriptloom.compare_scripts(scriptloom.induce([steps] * 4, TEA), crowd).by_labels()
    assert sorted(found["covered"]) == ["boil the water", "drink the tea", "fill the kettle"]
    assert (found["missed"], found["invented"]) == ([USUAL[2]], [DOG])
    assert ["boil the water", "drink the tea"] in found["swaps"]
    assert (found["coverage"], found["order_agreement"]) == (0.75, 0)


def test_what_a_model_adds_is_tested_and_peoples_steps_stay(crowd, examples):
    draft = script_of([(*steps[:3], DOG, *steps[3:]) for steps in examples[TEA][1::2]])
    found = scriptloom.compare_scripts(draft, crowd)
    tested, joint = found.statistics.comparison, found.statistics.script
    assert [one.events[0].label for one in tested.shares if one.differs] == [DOG]
    assert DOG in found.by_labels()["invented"]
    assert tested.groups.sizes == (15, 15)
    now = {step.key: event and event.id for step, event in joint.placements()}
    assert all(now[key] == event.id for event in crowd.events for key in event.keys)
    assert len(now) == len([*crowd.placements(), *draft.placements()])
    assert "comparison" in dir(found.norms)


def test_another_activitys_steps_cover_no_event(examples, encoder):
    tea, cinema = (scriptloom.induce(examples[x], x) for x in (TEA, "going to the cinema"))
    assert compare_scripts(cinema, tea, encoder, {}).covered == []


def test_people_do_not_differ_from_other_people(crowd, examples, encoder):
    tested = compare_scripts(
        script_of(examples[TEA][1::2]), crowd, encoder, {}
    ).statistics.comparison
    assert not any(one.differs for one in (*tested.shares, *tested.positions, *tested.orders))


def test_an_event_in_another_place_is_neither_missed_nor_invented(crowd, examples, encoder):
    draft = script_of([steps[::-1] for steps in examples[TEA][::2]])
    found = compare_scripts(draft, crowd, encoder, {})
    assert (found.missed, found.invented, found.order_agreement) == ([], [], 0)


def test_a_reviewers_events_and_labels_hold(encoder):
    crowd = script_of([USUAL] * 4)
    first, second, *rest = crowd.events
    merged = Event("own", "get hot water", first.descriptions + second.descriptions)
    found = compare_scripts(script_of([USUAL] * 4), assemble(TEA, [merged, *rest]), encoder, {})
    assert found.by_labels()["covered"] == ["get hot water", *USUAL[2:]]


def test_a_draft_that_was_included_does_not_count_as_the_crowd(encoder):
    drafted = as_records(TEA, [(*USUAL, DOG)] * 4, "model-written-")
    mixed = scriptloom.induce([*as_records(TEA, [USUAL] * 4), *drafted])
    draft = script_of([(*USUAL, DOG)] * 3, "model-written-")
    found = compare_scripts(draft, mixed, encoder, {})
    assert ([event.label for event in found.invented], found.sizes) == ([DOG], [4, 3])
    with pytest.raises(scriptloom.Refusal, match="no event that a person wrote"):
        compare_scripts(mixed, draft, encoder, {})


def test_a_person_counts_once(encoder):
    crowd = script_of([(*USUAL, DOG)] * 20 + [USUAL] * 10)
    writers = {str(number): "one" for number in range(1, 21)}
    found = compare_scripts(script_of([USUAL] * 3), crowd, encoder, writers)
    assert (found.missed, found.sizes) == ([], [11, 3])


@pytest.mark.parametrize("guiding_steps", [joining.GUIDING_STEPS, 10])
def test_what_people_wrote_outside_any_event_is_not_invented(guiding_steps, encoder, monkeypatch):
    monkeypatch.setattr(joining, "GUIDING_STEPS", guiding_steps)
    crowd = script_of([(*USUAL, DOG), USUAL] * 10, unassigned=[DOG])
    found = compare_scripts(script_of([(*USUAL, DOG)] * 5), crowd, encoder, {})
    assert [(event.label, event.support) for event in found.covered[4:]] == [(DOG, 15)]


def test_a_rare_event_of_the_crowds_script_is_not_invented(encoder):
    crowd = script_of([(*USUAL, DOG)] + [USUAL] * 40)
    found = compare_scripts(script_of([(*USUAL, DOG)] * 3), crowd, encoder, {})
    assert DOG in found.by_labels()["covered"]


@pytest.mark.filterwarnings("error::RuntimeWarning")
@pytest.mark.parametrize("samples", [12, 200])
def test_samples_that_outnumber_the_people_drawn(samples, encoder, monkeypatch):
    monkeypatch.setattr("alignment.induction.default.layout.SAMPLE_STEPS", 30)
    crowd = script_of([(*USUAL, DOG), USUAL, USUAL])
    found = compare_scripts(script_of([USUAL] * samples), crowd, encoder, {}).by_labels()
    assert (found["covered"], found["missed"]) == (list(USUAL), [DOG])


def test_a_single_list_gets_verdicts_and_an_empty_draft_a_refusal(encoder):
    crowd, draft = script_of([USUAL] * 4), script_of([USUAL[1:]])
    assert compare_scripts(draft, crowd, encoder, {}).by_labels()["missed"] == [USUAL[0]]
    with pytest.raises(scriptloom.Refusal, match="has no steps"):
        compare_scripts(replace(draft, events=(), edges=()), crowd, encoder, {})
