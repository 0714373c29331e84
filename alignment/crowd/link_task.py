"""The link task, which asks where a step belongs in another sequence (Wanzare et al. 2016)."""

from collections.abc import Collection, Iterable, Iterator, Mapping
from itertools import chain, islice

from django.contrib.auth.models import User

from acquisition.campaigns.choice_task import (
    ChoiceTask,
    Judgement,
    Option,
    Outcome,
    Passage,
    Prompt,
)
from acquisition.campaigns.tasks import Proposal
from acquisition.corpus.identity import text_digest
from acquisition.corpus.records import StepKey
from acquisition.models import Assignment, Item, Link, Scenario, Wording
from acquisition.services.contributions import save_link
from alignment.crowd.step_task import prefetch_steps, script_to_ask_about
from alignment.questions.crowd_items import LinkQuestion, doubtful_links, identical_steps
from alignment.services.versions import current_scripts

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
        # Links whose answer is known test the contributors.
        known = (LinkQuestion(one, *other) for one, other in identical_steps(script))
        return map(_proposal, chain(islice(doubtful_links(script, linked), 2 * count), known))

    def prefetch(self, items: Collection[Item]) -> None:
        prefetch_steps(items, lambda item: (item.content["step"][0], item.content["other"]))

    def prompt(self, item: Item, wording: Wording) -> Prompt | None:
        (_, position), (own, other) = item.content["step"], self.material(item)
        if position not in own or not other:
            return None
        passage = _in_context(wording.say("source"), own, position)
        background = [Passage("The other wrote", "\n".join(other.values()))]
        return Prompt([passage], wording.say("target"), list(_options(other, wording)), background)

    def store(self, assignment: Assignment, answer: str) -> None:
        super().store(assignment, answer)
        item = assignment.item
        if item.known_answer and not assignment.link_id:
            return
        kind, _, place = answer.partition(":")
        save_link(
            assignment,
            StepKey(*item.content["step"]),
            item.content["other"],
            other_position=int(place) if kind == MATCH else None,
            after_position=int(place) if kind == GAP else None,
        )

    def enforce(self, item: Item, owner: User) -> int:
        """Makes the owner's answer a decision, which every script obeys. Votes are evidence."""
        from alignment.decisions.edits import Answer
        from alignment.services.decisions import apply_edit

        step, match, others = self._claim(item, item.owner_answer)
        if match:
            edit = Answer(kind="same", left=[step], right=[match])
        else:
            edit = Answer(kind="different", left=[step], right=others)
        return apply_edit(item.scenario, owner, edit, seen=None).decision.number

    def retract(self, item: Item, owner: User) -> None:
        from alignment.services.decisions import take_back

        take_back(item.scenario, owner, item.owner_line)

    def outcomes(self, judged: Collection[Judgement]) -> list[Outcome]:
        homes = {
            scenario.pk: {step.key: event.id for step, event in script.placements() if event}
            for scenario, script in current_scripts({one.item.scenario for one in judged})
        }
        return [self._outcome(one, homes.get(one.item.scenario_id, {})) for one in judged]

    def _outcome(self, judgement: Judgement, homes: Mapping[StepKey, str]) -> Outcome:
        step, match, others = self._claim(judgement.item, judgement.label)
        beside = [other for other in others if step in homes and homes.get(other) == homes[step]]
        agrees = match in beside if match else not beside
        if agrees:
            return Outcome(True, "The script agrees.")
        if judgement.item.owner_line:
            return Outcome(False, "The script was edited since. Set the answer to overrule that.")
        if judgement.item.owner_answer:
            return Outcome(False, "It was set in an earlier release. Set it again to apply it.")
        return Outcome(False, "The script differs. Votes are only evidence: set the answer.")

    def _claim(self, item: Item, label: str) -> tuple[StepKey, StepKey | None, list[StepKey]]:
        """The item's step, the step that the answer matches, and the whole other sequence."""
        kind, _, place = label.partition(":")
        other, (_, positions) = item.content["other"], self.material(item)
        match = StepKey(other, int(place)) if kind == MATCH else None
        return StepKey(*item.content["step"]), match, [StepKey(other, at) for at in positions]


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
