"""Where does this step belong in another sequence? After Wanzare et al. (2016)."""

from collections.abc import Collection, Iterable, Iterator
from itertools import chain, islice

from acquisition.campaigns.choice_task import ChoiceTask, Option, Passage, Prompt
from acquisition.campaigns.tasks import Proposal
from acquisition.corpus.identity import text_digest
from acquisition.corpus.records import StepKey
from acquisition.models import Assignment, Item, Link, Scenario, Sequence, Step, Wording
from acquisition.scenarios import mark_changed
from alignment.crowd.material import prefetch_steps, script_to_ask_about
from alignment.crowd.picking import LinkQuestion, doubtful_links, obvious_links

MATCH, GAP, NOWHERE = "match", "gap", "nowhere"


class LinkTask(ChoiceTask):
    name = "link"
    title = "Link a step"
    summary = "People place a doubtful step in another sequence. The next script uses the answers."
    minutes = 0.35
    defaults = {
        **ChoiceTask.defaults,
        "instructions": "Two people described the same activity. Find the highlighted step in the "
        "second description. The words may differ: look for the same action. If it is missing "
        "there, choose the place where it would go.",
        "example": "“Fold the paper around it” is the same action as “wrap up the box”.\n"
        "“Find the scissors” would go before “cut the paper”.",
    }
    phrases = {
        "question": "Match a step of {scenario}",
        "source": "One person wrote",
        "target": "Where is the highlighted step in this other description?",
        "gap": "Missing: it would go here",
        "gap_before": "Missing: it would go before “{step}”",
        "gap_after": "Missing: it would go after “{step}”",
        "nowhere": "It fits nowhere in this description",
    }

    def propose(self, scenario: Scenario, count: int) -> Iterable[Proposal]:
        script = script_to_ask_about(scenario)
        links = Link.objects.filter(step__sequence__scenario=scenario, included=True)
        linked = set(map(StepKey._make, links.values_list("step__sequence__key", "step__position")))
        questions = chain(islice(doubtful_links(script, linked), 2 * count), obvious_links(script))
        return map(_proposal, questions)

    def prefetch(self, items: Collection[Item]) -> None:
        prefetch_steps(items, lambda item: (item.content["step"][0], item.content["other"]))

    def prompt(self, item: Item, wording: Wording) -> Prompt | None:
        (_, position), (own, other) = item.content["step"], self.material(item)
        if position not in own or not other:
            return None
        passage = _in_context(wording.say("source"), own, position)
        return Prompt([passage], wording.say("target"), list(_options(other, wording)))

    def store(self, assignment: Assignment, answer: str) -> None:
        super().store(assignment, answer)
        item = assignment.item
        if item.known_answer and not assignment.link_id:
            return
        mark_changed(item.scenario)
        kind, _, place = answer.partition(":")
        sequences = Sequence.objects.filter(scenario=item.scenario)
        key, position = item.content["step"]
        assignment.link = link = Link(
            pk=assignment.link_id,
            contributor_id=assignment.visit.contributor_id,
            step=Step.objects.get(sequence__in=sequences.filter(key=key), position=position),
            other_sequence=sequences.get(key=item.content["other"]),
            other_position=int(place) if kind == MATCH else None,
            after_position=int(place) if kind == GAP else None,
        )
        link.save()
        assignment.link_id = link.pk


def _proposal(question: LinkQuestion) -> Proposal:
    # A step is asked about once, whichever sequence suits it best today.
    key = text_digest(repr((*question.step, question.known_position)))
    known = "" if question.known_position is None else f"{MATCH}:{question.known_position}"
    return Proposal(key, {"step": question.step, "other": question.other_sequence}, known)


def _in_context(title: str, steps: dict[int, str], position: int) -> Passage:
    before = [f"{text}\n" for at, text in steps.items() if at < position][-1:]
    after = [f"\n{text}" for at, text in steps.items() if at > position][:1]
    start = len("".join(before))
    text = "".join([*before, steps[position], *after])
    return Passage(title, text, (start, start + len(steps[position])))


def _options(steps: dict[int, str], wording: Wording) -> Iterator[Option]:
    gap, first = wording.say("gap"), next(iter(steps.values()))
    yield Option(f"{GAP}:0", gap, True, wording.say("gap_before", step=first))
    for position, text in steps.items():
        yield Option(f"{MATCH}:{position}", text)
        if position:  # The gap after position 0 can't be told from the start.
            yield Option(f"{GAP}:{position}", gap, True, wording.say("gap_after", step=text))
    yield Option(NOWHERE, wording.say("nowhere"))
