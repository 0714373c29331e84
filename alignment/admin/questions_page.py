"""The Questions tab. Each reply gets the next question as a piece of HTML."""

from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, NamedTuple
from uuid import uuid4

from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_POST

from acquisition.corpus.records import StepKey
from acquisition.models import Scenario
from alignment.admin.layout import chosen_pass, render_tab, scenario_page, script_url
from alignment.decisions.statements import Keys
from alignment.decisions.working import WorkingScript
from alignment.models import Branch
from alignment.questions.queue import Question
from alignment.script.structure import Event
from alignment.services import decisions
from alignment.services.permissions import MAY_EDIT, MAY_VIEW
from alignment.services.questions import latest_effect, queue_of
from alignment.services.reviews import Review, load_review
from loomcore.admin.pages import refusals_as_messages, user_of, whole_number
from loomcore.admin.queue import once, read_edit
from loomcore.messages.refusal import Refusal

SKIPS_KEPT = 500
MAX_ID_LENGTH = 100


class Example(NamedTuple):
    before: str
    text: str
    after: str


class Side(NamedTuple):
    examples: list[Example]
    others: int
    """The number of further steps that the examples stand for."""
    event: Event | None


@scenario_page(MAY_VIEW)
def questions(request: HttpRequest, scenario: Scenario) -> HttpResponse:
    tab = QuestionsTab(request, scenario, chosen_pass(request, scenario))
    # A script has no steps once every sequence is left out.
    if not (review := load_review(scenario, tab.branch)) or not review.working.places:
        return redirect(script_url(scenario, request.GET.dict()))
    with refusals_as_messages(request):  # The encoder may be out of reach.
        template = "alignment/questions/page.html"
        return render_tab(request, scenario, "questions", template, **tab.context(review))
    return redirect(script_url(scenario, request.GET.dict()))


@scenario_page(MAY_EDIT)
@require_POST
def reply(request: HttpRequest, scenario: Scenario) -> HttpResponse:
    tab = QuestionsTab(request, scenario, chosen_pass(request, scenario))
    applied, refusal = None, ""
    try:
        applied = once(request, tab.act)
    except Refusal as refused:
        refusal = str(refused)
    review = applied.review if applied else load_review(scenario, tab.branch)
    if not review or not review.working.places:
        raise Http404
    has_undone = "undo" in request.POST and not refusal
    note = review.log.last_note(user_of(request)) if has_undone else ""
    context = tab.context(review) | {"refusal": refusal, "note": note, "scenario": scenario}
    return render(request, "alignment/questions/question.html", context)


@dataclass(frozen=True)
class QuestionsTab:
    """One person's question queue on one branch. Their skips last as long as their login."""

    request: HttpRequest
    scenario: Scenario
    branch: Branch | None

    def act(self) -> decisions.Applied | None:
        """Do what the pressed button asks, and return the decision if it made one."""
        form, user = self.request.POST, user_of(self.request)
        if "edit" in form:
            edit, seen = read_edit(form.get("edit", "")), whole_number(form.get("seen"), "seen")
            return decisions.apply_edit(self.scenario, user, edit, seen=seen, branch=self.branch)
        if "undo" in form:
            return decisions.undo(self.scenario, user, branch=self.branch)
        if "skip" in form:
            skipped = [*self._skipped, form.get("skip", "")[:MAX_ID_LENGTH]]
            self.request.session[self._session_key] = skipped[-SKIPS_KEPT:]
        elif "unskip" in form:
            self.request.session.pop(self._session_key, None)
        return None

    def context(self, review: Review) -> dict[str, Any]:
        queue, user = queue_of(self.scenario, review), user_of(self.request)
        skipped = {mark for id in self._skipped for mark in id.split()}
        question = next(queue.questions(skipped), None)
        is_open = not self.branch or self.branch.is_open_to(user)
        return (_shown(question, review.working) if question else {}) | {
            "branch": self.branch,
            "seen": review.state,
            "key": uuid4().hex,
            "may_answer": user.has_perm(MAY_EDIT) and is_open,
            "effect": latest_effect(review, user),
            "skipped": len(self._skipped),
            "outlook": queue.outlook(skipped),
        }

    @property
    def _skipped(self) -> list[str]:
        return list(self.request.session.get(self._session_key, []))

    @property
    def _session_key(self) -> str:
        return f"skipped-questions-{self.scenario.pk}-{self.branch.pk if self.branch else 0}"


def _shown(question: Question, working: WorkingScript) -> dict[str, Any]:
    """Lay the question out. Its buttons carry whole edits about the very steps on screen."""
    in_context = _examples_from(working, {step.sequence for step in question.left + question.right})

    def side(examples: Keys, steps: Keys) -> Side:
        event = working.places[examples[0]][1]
        return Side(list(map(in_context, examples)), len(steps) - len(examples), event)

    return {
        "question": question,
        "sides": [side(question.left, question.group), side(question.right, question.target)],
        "yes": question.edit(same=True).model_dump_json(),
        "no": question.edit(same=False).model_dump_json(),
    }


def _examples_from(working: WorkingScript, sequences: set[str]) -> Callable[[StepKey], Example]:
    steps = defaultdict(list)
    for key in sorted(key for key in working.places if key.sequence in sequences):
        steps[key.sequence].append(key)

    def example(step: StepKey) -> Example:
        texts = ["", *(working.places[key][0].text for key in steps[step.sequence]), ""]
        index = steps[step.sequence].index(step)
        return Example(*texts[index : index + 3])

    return example
