"""A script and a story behind one interface: each has a few places that take a value."""

from alignment.services import decisions
from alignment.services.passes import start_pass
from alignment.services.reviews import load_review
from tests.stories.tales import span
from textmapping.services import corrections
from textmapping.services.passes import open_pass
from textmapping.services.stories import load_story


class ScriptLabels:
    """The labels of the small script's events."""

    places = ("e1", "e2", "e3", "e4")
    conflicts_anywhere = False

    def __init__(self, scenario):
        self.scenario, self.lines = scenario, scenario.decisions

    def value(self, chance):
        return f"label {chance.getrandbits(32)}"

    def edit(self, user, in_pass, place, value, seen=None):
        edit = {"kind": "rename", "event": place, "label": value}
        branch = self._branch(user, in_pass)
        decisions.apply_edit(self.scenario, user, edit, seen=seen, branch=branch)

    def undo(self, user, in_pass):
        return decisions.undo(self.scenario, user, branch=self._branch(user, in_pass)).note

    def redo(self, user, in_pass):
        return decisions.redo(self.scenario, user, branch=self._branch(user, in_pass)).note

    def take_back(self, user, number):
        decisions.take_back(self.scenario, user, number)

    def values(self, user, in_pass):
        script = load_review(self.scenario, self._branch(user, in_pass)).script
        return {event.id: event.label for event in script.events if event.id in self.places}

    def _branch(self, user, in_pass):
        return start_pass(self.scenario, user) if in_pass else None


class StoryTypes:
    """The types of the small story's event mentions."""

    places = ("filled", "boiled", "fed", "drank")
    conflicts_anywhere = True

    def __init__(self, story):
        self.story, self.lines = story, story.corrections

    def value(self, chance):
        return f"e{chance.randint(1, 5)}"

    def edit(self, user, in_pass, place, value, seen=None):
        edit = {"action": "retype", "span": span(place), "type": value}
        corrections.correct(self.story, user, edit, seen=seen, independent=in_pass)

    def undo(self, user, in_pass):
        return corrections.undo(self.story, user, independent=in_pass)[1]

    def redo(self, user, in_pass):
        return corrections.redo(self.story, user, independent=in_pass)[1]

    def take_back(self, user, number):
        corrections.take_back(self.story, user, number)

    def values(self, user, in_pass):
        mapped = (open_pass(self.story, user) if in_pass else load_story(self.story.pk)).mapped
        return {mapped.text_of(mention): mention.type for mention in mapped.events}
