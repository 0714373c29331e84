import pytest

from loomcore.messages.refusal import Conflict
from tests.log.subjects import ScriptLabels, StoryTypes


@pytest.fixture(params=["script", "story"])
def subject(request, tea, story):
    return ScriptLabels(tea) if request.param == "script" else StoryTypes(story)


def test_an_edit_can_be_undone_again_after_a_redo(subject, reviewer):
    start = subject.values(reviewer, False)
    subject.edit(reviewer, False, place := subject.places[0], "e4")
    for _ in range(2):
        subject.undo(reviewer, False)
        assert subject.values(reviewer, False) == start
        subject.redo(reviewer, False)
        assert subject.values(reviewer, False) == start | {place: "e4"}


def test_undo_passes_over_what_a_colleague_has_built_on(subject, reviewer, colleague):
    start, (first, second, *_) = subject.values(reviewer, False), subject.places
    subject.edit(reviewer, False, first, "e3")
    subject.edit(reviewer, False, second, "e4")
    subject.edit(colleague, False, second, "e5")

    note = subject.undo(reviewer, False)

    assert subject.values(reviewer, False) == start | {second: "e5"}
    assert note.startswith("You undid") and "was not undone: at " in note and ", second " in note
    with pytest.raises(Conflict, match="Nothing was undone"):
        subject.undo(reviewer, False)


def test_a_pass_outlives_a_change_of_its_reviewers_name(subject, reviewer, person):
    start = subject.values(reviewer, False)
    subject.edit(reviewer, True, place := subject.places[0], "e4")
    name, reviewer.username = reviewer.username, "renamed"
    reviewer.save()

    assert subject.values(reviewer, True) == start | {place: "e4"}
    assert subject.values(person(name), True) == start
