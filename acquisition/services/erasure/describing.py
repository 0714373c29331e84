"""Saying what an erasure would take, so that a person can check it first."""

from typing import NamedTuple

from django.db.models import Count, Q
from django.utils.text import Truncator

from acquisition.models import Contributor, Sequence
from acquisition.services.erasure.finding import Trace
from loomcore.messages.wording import counted

ERASED = "(erased)"
OPENING_LENGTH = 80


class TraceSummary(NamedTuple):
    id: str
    """Such as sequence-12."""
    title: str
    content: str


def summary_of(trace: Trace) -> TraceSummary:
    if isinstance(trace, Contributor):
        return TraceSummary(trace_id(trace), f"Contributor {trace}", _work_of(trace))
    text = joined_steps(trace) if isinstance(trace, Sequence) else trace.text or ERASED
    title = f"{trace} of {trace.scenario}" if trace.scenario else str(trace)
    return TraceSummary(
        trace_id(trace),
        f"{title}, added on {trace.created_at:%Y-%m-%d}",
        Truncator(" ".join(text.split())).chars(OPENING_LENGTH),
    )


def trace_id(trace: Trace) -> str:
    return f"{trace._meta.model_name}-{trace.pk}"


def joined_steps(sequence: Sequence) -> str:
    return " → ".join(step.text for step in sequence.steps.all() if step.text) or ERASED


def _work_of(contributor: Contributor) -> str:
    answers = Count("assignments", filter=Q(assignments__answered_at__isnull=False))
    visits = contributor.visits.annotate(answers=answers).order_by("id")
    parts = [
        f"{counted(number, 'answer')} in {campaign}{f' {ERASED}' * erased}"
        for campaign, number, erased in visits.values_list("campaign__name", "answers", "erased")
    ]
    if links := contributor.links.filter(assignment=None, included=True).count():
        parts.append(counted(links, "imported link"))
    return "; ".join(parts) or ERASED
