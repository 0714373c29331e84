"""Starting a script from a template of named events, or from imported gold sets."""

from collections import defaultdict

from django.contrib.auth.models import User
from django.db import transaction
from django.db.models import QuerySet

from acquisition.corpus.records import StepKey
from acquisition.models import Scenario, Step
from acquisition.services.scenarios import lock_scenario
from acquisition.services.sequences import load_texts
from alignment.decisions.shapes import MAX_LABEL_LENGTH
from alignment.decisions.wording import template_labels
from alignment.script.scoring import RELATED_BUT_NO_EVENT, UNRELATED
from alignment.script.structure import Description, Script
from alignment.services.alignments import request_alignment
from alignment.services.decisions import Applied, apply_edit
from alignment.services.reviews import require_review
from alignment.services.versions import store_version
from loomcore.messages.refusal import Refusal


def gold_steps(scenario: Scenario) -> QuerySet[Step]:
    steps = Step.objects.filter(sequence__scenario=scenario, sequence__included=True)
    return steps.exclude(reference_event="")


@transaction.atomic
def start_from_template(scenario: Scenario, user: User, text: str) -> Applied:
    """Names the script's events after the lines of `text`, and realigns."""
    if not (labels := template_labels(text)):
        raise Refusal("The template names no events. Give one name a line.")
    _ensure_script(scenario)
    return _start(scenario, user, {"kind": "template", "labels": labels})


@transaction.atomic
def start_from_gold(scenario: Scenario, user: User) -> Applied:
    _ensure_script(scenario)
    known = require_review(scenario).working.places
    sets, left_out = defaultdict(list), []
    for *key, label in gold_steps(scenario).values_list(
        "sequence__key", "position", "reference_event"
    ):
        if (step := StepKey._make(key)) not in known or label.lower() == RELATED_BUT_NO_EVENT:
            continue
        if label.lower() == UNRELATED:
            left_out.append(step)
        else:
            sets[next(iter(template_labels(label)), label)[:MAX_LABEL_LENGTH]].append(step)
    if not sets:
        raise Refusal("No step of the script has a gold label. Import gold sets, then realign.")
    return _start(scenario, user, {"kind": "adopt_sets", "sets": sets, "left_out": left_out})


def _ensure_script(scenario: Scenario) -> None:
    """Decisions need a script to apply to, even one in which every step is unassigned."""
    lock_scenario(scenario)
    if not scenario.versions.exists():
        steps = tuple(Description(*key, text) for key, text in load_texts(scenario).items())
        store_version(scenario, Script(scenario.name, (), (), steps))


def _start(scenario: Scenario, user: User, edit: dict[str, object]) -> Applied:
    applied = apply_edit(scenario, user, edit, seen=None)
    request_alignment(scenario)
    return applied
