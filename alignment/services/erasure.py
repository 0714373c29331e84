"""Removing an erased person's words from versions, decisions, checkpoints, proposals and scores."""

from typing import Any

from django.db import transaction

from acquisition.models import Scenario
from acquisition.services.scenarios import lock_scenario
from acquisition.services.sequences import load_texts
from alignment.decisions.erasure import LabelFilter, NounFilter
from alignment.models import StoredProposal
from alignment.services.alignments import ALIGN, request_alignment
from alignment.services.scores import forget_erased
from loomcore.jobs.queue import cancel
from loomcore.models import Job

FIELDS = ("statements", "reversal")


def after_erasure(scenarios: list[Scenario], steps: list[str], **_: Any) -> None:
    def after_commit() -> None:
        # An alignment that read the steps earlier has either stored its script, or now never will.
        for scenario in scenarios:
            for job in Job.objects.filter(kind=ALIGN, subject=scenario.pk, state=Job.State.RUNNING):
                cancel(job)
                request_alignment(scenario)
            _drop_words(scenario, steps)

    if steps:
        for scenario in sorted(scenarios, key=lambda one: one.pk):
            _drop_words(scenario, steps)
        transaction.on_commit(after_commit)


@transaction.atomic
def _drop_words(scenario: Scenario, steps: list[str]) -> None:
    lock_scenario(scenario)
    scenario.checkpoints.all().delete()
    StoredProposal.objects.filter(scenario=scenario).delete()
    forget_erased(scenario)
    nouns = NounFilter(steps, load_texts(scenario).values())
    labels = LabelFilter(scenario.decisions.values_list("statements", flat=True).iterator(), nouns)
    for pk, body in scenario.versions.values_list("id", "body").iterator():
        if (kept := labels.script(nouns.script(body))) != body:
            scenario.versions.filter(pk=pk).update(body=kept)
    for pk, *stored in scenario.decisions.values_list("id", *FIELDS).iterator():
        if (lists := [labels.statements(nouns.statements(x)) for x in stored]) != stored:
            changes = dict(zip(FIELDS, lists, strict=True))
            scenario.decisions.filter(pk=pk).update(edit=None, **changes)
