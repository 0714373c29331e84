"""A project that two people reviewed with a released version: undos, redos, a restore and passes.

`reviewed.json` holds what that version showed, also after the further steps that are taken here.
"""

import json
from pathlib import Path

import pytest

BACKUP = Path(__file__).parent / "stored" / "logs" / "reviewed.zip"
GO_ON = """
import json
from alignment.services import decisions
from alignment.services.reviews import load_review
from textmapping.services import corrections
from textmapping.services.passes import open_pass
from textmapping.services.stories import load_story

def script(review):
    script = review.script
    steps = {e.label: sorted([*x.key, x.also] for x in e.descriptions) for e in script.events}
    return {
        "events": steps,
        "edges": sorted([edge.before, edge.after] for edge in script.edges),
        "unassigned": sorted(step.key for step in script.unassigned),
        "participants": {one.label: sorted(one.nouns) for one in script.participants},
    }

def types(mapped):
    return [[one.start, one.type, one.confirmed] for one in mapped.events]

tea, stored = Scenario.objects.get(name="making tea"), load_story(1)
first, second = User.objects.order_by("id")
found = {
    "script": script(load_review(tea)),
    "pass": script(load_review(tea, tea.branches.get(reviewer=second))),
    "story": types(stored.mapped),
    "story_pass": types(open_pass(stored.row, second).mapped),
    "blind": [branch.is_blind for branch in stored.row.branches.all()],
    "summaries": [str(line) for line in stored.history.lines],
    "redone": script(decisions.redo(tea, first).review),
    "undone": [script(decisions.undo(tea, first).review) for _ in range(3)][-1],
    "story_redone": types(corrections.redo(stored.row, second)[0].mapped),
    "story_undone": types(corrections.undo(stored.row, first)[0].mapped),
}
print(json.dumps(found))
"""


@pytest.mark.slow
def test_stored_logs_show_the_same_and_go_on(project):
    project.run("restore", BACKUP)
    found = json.loads(project.run("shell", "--verbosity", 0, "--command", GO_ON))

    assert found.pop("blind") == [False]
    assert found.pop("story_undone") == [[2, "e1", True], [20, "e3", False]]
    assert found.pop("summaries") == [
        "owner accepted “boiled”",
        "owner retyped “poured”",
        'owner undid "retyped “poured”"',
        'owner redid "retyped “poured”"',
        "second removed “drank”",
        'second undid "removed “drank”"',
    ]
    assert found == json.loads(BACKUP.with_suffix(".json").read_bytes())
