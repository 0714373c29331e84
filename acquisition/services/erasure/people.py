"""Erasing contributors, and imported sequences and stories."""

import time
from collections import Counter
from dataclasses import dataclass, field

from django.db import transaction
from django.db.models import Q, QuerySet
from django.utils.text import get_text_list

from acquisition.contributors.platforms import PLAIN
from acquisition.corpus.near_duplicates import marks_of_stored
from acquisition.models import (
    Assignment,
    Contributor,
    Payment,
    PaymentState,
    Scenario,
    Sequence,
    Step,
    Story,
    Visit,
)
from acquisition.services.campaigns.places import lock_campaign, release
from acquisition.services.erased_texts import erased_sequences, erased_stories, lock_erasure
from acquisition.services.erasure import cleanup
from acquisition.services.erasure.traces import Trace
from acquisition.services.inclusion import announce_change, review_answers
from acquisition.signals import contributor_erased
from loomcore.messages.refusal import Refusal
from loomcore.messages.wording import counted
from loomcore.services.chat_runs import forget_topic
from loomcore.storage.wiping import ask_for_wipe

MAY_ERASE = "acquisition.delete_contributor"
SECONDS_BETWEEN_TRIES = 1


@dataclass(slots=True)
class Erasure:
    counts: Counter[str] = field(default_factory=Counter)
    id_kept_for_pay: bool = False
    notes: list[str] = field(default_factory=list)
    """Sentences on what else went, such as releases."""
    pending: list[str] = field(default_factory=list)
    """A sentence for each place that holds the text until `try_to_finish` gets to it."""
    erased_at: int = 0

    def wait(self, seconds: float) -> None:
        """Keep trying to finish, until nothing is pending or the time is up."""
        deadline = time.monotonic() + seconds
        while self.pending and time.monotonic() < deadline:
            time.sleep(SECONDS_BETWEEN_TRIES)
            self.pending = cleanup.try_to_finish(self.erased_at)

    def require_finished(self, *lead: str) -> None:
        """Refuse if the text is still somewhere. The `lead` sentences open the message."""
        if self.pending:
            remedy = "A worker will finish it, or else erase again."
            raise Refusal(" ".join([*lead, *self.pending, remedy]))

    def __str__(self) -> str:
        parts = [counted(number, noun) for noun, number in self.counts.items() if number]
        what = get_text_list(list(parts), "and") or counted(0, "answer")
        blanked = f"Blanked {what}, but the erasure isn't finished."
        sentences = [blanked if self.pending else f"Erased {what}.", *dict.fromkeys(self.notes)]
        if self.id_kept_for_pay:
            sentences.append("Their id stays while pay is open. Erase again after paying.")
        return " ".join(sentences)


def erase(*traces: Trace) -> Erasure:
    """Blank what these traces hold, and drop all that was derived from it.

    Digests stay, so that importing an old file brings nothing back. So do the ledger's amounts.
    """
    erasure = Erasure()
    contributors = [one for one in traces if isinstance(one, Contributor)]
    with transaction.atomic():
        lock_erasure()
        visits = Visit.objects.filter(contributor__in=contributors)
        for campaign_id in sorted(set(visits.values_list("campaign", flat=True))):
            lock_campaign(campaign_id)
        for contributor in contributors:
            _erase_contributor(contributor, erasure)
        _erase_imported(traces, erasure)
        ask_for_wipe()
        cleanup.request_finishing(erased_at := time.time_ns())
    erasure.erased_at, erasure.pending = erased_at, cleanup.try_to_finish(erased_at)
    return erasure


def _erase_contributor(contributor: Contributor, erasure: Erasure) -> None:
    assignments = Assignment.objects.filter(visit__contributor=contributor)
    for visit in contributor.visits.select_related("campaign").order_by("campaign_id"):
        release(visit.campaign, visit.assignments.all())
    erasure.counts["answer"] += review_answers(assignments, included=False)
    contributor.visits.update(erased=True, session_id="", variables={})
    assignments.update(draft={}, replaced_draft={}, replaced_token="", key_presses=None)
    assignments.update(label="", flags=[], suspicion=0)
    erasure.counts["answer"] += _exclude_links(contributor)
    erasure.notes += _blank(
        contributor,
        Sequence.objects.filter(assignment__in=assignments),
        Story.objects.filter(assignment__in=assignments),
        set(Scenario.objects.filter(pk__in=assignments.values("item__scenario"))),
    )
    erasure.id_kept_for_pay |= not _forget_id(contributor)


def _erase_imported(traces: tuple[Trace, ...], erasure: Erasure) -> None:
    sequence_ids = _ids_to_erase(Sequence, traces, erased_sequences())
    story_ids = _ids_to_erase(Story, traces, erased_stories())
    if not (sequence_ids or story_ids):
        return
    sequences = Sequence.objects.filter(pk__in=sequence_ids)
    stories = Story.objects.filter(pk__in=story_ids)
    _keep_marks(sequences)
    erasure.counts["imported sequence"] = sequences.update(included=False)
    erasure.counts["imported story"] = stories.update(included=False)
    announce_change(_scenarios_of(sequences, stories))
    erasure.notes += _blank(None, sequences, stories, set())


def _keep_marks(sequences: QuerySet[Sequence]) -> None:
    """Store digests that recognise the sequences even if their file is read differently later."""
    for row in (rows := list(sequences.prefetch_related("steps"))):
        marks = marks_of_stored(row.source_id, (step.text for step in row.steps.all()))
        row.writer_digests = " ".join(sorted(marks.union(row.writer_digests.split())))
    Sequence.objects.bulk_update(rows, ["writer_digests"], 200)


def _ids_to_erase(
    model: type[Sequence | Story], traces: tuple[Trace, ...], erased: QuerySet[Sequence | Story]
) -> list[int]:
    """The imported rows that aren't erased yet. A campaign's answer goes with its contributor."""
    rows = model.objects.filter(pk__in=[x.pk for x in traces if isinstance(x, model)])
    return list(rows.filter(assignment=None).exclude(pk__in=erased).values_list("id", flat=True))


def _blank(
    contributor: Contributor | None,
    sequences: QuerySet[Sequence],
    stories: QuerySet[Story],
    asked_about: set[Scenario],
) -> list[str]:
    """Blank the text, and have all that was derived from it dropped."""
    steps = Step.objects.filter(sequence__in=sequences)
    texts = list(steps.exclude(text="").values_list("text", flat=True))
    steps.update(text="", reference_event="")
    sequences.update(variables={})
    has_stories = stories.update(text="", variables={})
    scenarios = sorted(asked_about | _scenarios_of(sequences, stories), key=lambda one: one.pk)
    with_vectors = {scenario.pk for scenario in scenarios}
    if has_stories:
        # Checking a told story stores vectors of its scenario's others, and stories can move on.
        told = Assignment.objects.exclude(story=None)
        with_vectors.update(told.values_list("item__scenario", flat=True).distinct())
    for scenario_id in sorted(with_vectors):
        cleanup.drop_now_and_later(scenario_id)
    for scenario in scenarios:
        forget_topic(scenario.chat_topic)
    replies = contributor_erased.send(
        Contributor,
        contributor=contributor,
        scenarios=scenarios,
        sequences=sequences,
        stories=stories,
        steps=texts,
    )
    return [reply for _, reply in replies if reply]


def _scenarios_of(sequences: QuerySet[Sequence], stories: QuerySet[Story]) -> set[Scenario]:
    holding = Q(pk__in=sequences.values("scenario")) | Q(pk__in=stories.values("scenario"))
    return set(Scenario.objects.filter(holding))


def _exclude_links(contributor: Contributor) -> int:
    links = contributor.links.filter(included=True)
    announce_change(set(Scenario.objects.filter(pk__in=links.values("other_sequence__scenario"))))
    return links.update(included=False)


def _forget_id(contributor: Contributor) -> bool:
    undecided = Q(state__in=[PaymentState.DUE, PaymentState.WITHHELD, PaymentState.SENT])
    unsent = undecided | Q(state=PaymentState.FILED, payout__downloads=0)
    due = Payment.objects.filter(unsent, visit__contributor=contributor)
    if contributor.platform != PLAIN and due.exists():
        return False
    # An imported name is a digest. It stays, or else its file would bring the links back.
    if contributor.platform != Contributor.IMPORTED:
        contributor.platform_id = f"{Contributor.ERASED}{contributor.pseudonym}"
        contributor.save(update_fields=["platform_id"])
    return True
