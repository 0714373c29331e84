from collections import defaultdict
from dataclasses import replace

from hypothesis import given
from hypothesis import strategies as st

from alignment.decisions.decision import decide
from alignment.decisions.edits import parse_edit
from alignment.decisions.in_force import Decisions
from alignment.decisions.working import WorkingScript
from alignment.revision.proposal import Proposal
from alignment.script.assembly import assemble
from alignment.script.constraints import Apart, NotInScript, Together
from alignment.script.serials import Serials
from alignment.script.structure import Event
from tests.review.small import ROWS, small_script
from tests.support.induced import event_ids

steps = st.lists(st.sampled_from([row[:2] for row in ROWS]), min_size=1, max_size=3, unique=True)
edits = st.lists(st.tuples(st.sampled_from(["move", "leave_out", "confirm"]), steps), max_size=3)
regroupings = st.lists(st.integers(0, 6), min_size=len(ROWS), max_size=len(ROWS))


def regrouped(script, numbers):
    members = defaultdict(list)
    for (step, _), number in zip(script.placements(), numbers, strict=True):
        members[number].append(replace(step, confidence=0.5))
    unassigned = members.pop(0, [])
    events = [Event(str(n), f"name {n}", tuple(own)) for n, own in members.items()]
    return replace(assemble("making tea", events, unassigned), provenance={"revised_by": "model"})


@given(edits, regroupings, st.data())
def test_any_part_keeps_the_decisions_and_can_be_reversed(edits, numbers, data):
    working, new_id = WorkingScript(small_script()), Serials(small_script()).new_id
    for kind, chosen in edits:
        working = decide(working, parse_edit({"kind": kind, "steps": chosen}), new_id).working
    proposal = Proposal(working, regrouped(small_script(), numbers), new_id)
    chosen = [change for change in proposal.changes if data.draw(st.booleans())]
    decision = proposal.accept(chosen)

    homes = event_ids(decision.working.script)
    assert homes.keys() == working.places.keys()
    for said in working.constraints:
        match said:
            case Together(_, together):
                assert len({homes[step] for step in together} - {None}) == 1
            case Apart(_, left, right):
                assert {homes[x] for x in left} & {homes[x] for x in right} <= {None}
            case NotInScript(_, left_out):
                assert {homes[step] for step in left_out} == {None}

    stored = decision.working.script
    undone = WorkingScript(stored, Decisions().then([], decision.reversal), is_edited=True).script
    assert event_ids(undone) == event_ids(working.script)
    assert {e.id: e.label for e in undone.events} == {e.id: e.label for e in working.script.events}
    assert event_ids(proposal.accept(proposal.changes).working.script) == event_ids(proposal.script)
