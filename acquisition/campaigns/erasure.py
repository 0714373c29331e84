"""Erasing a contributor on request."""

from dataclasses import dataclass
from datetime import timedelta

from django.db import connection, transaction
from django.db.models import Q, QuerySet
from django.utils import timezone

from acquisition.campaigns.curating import announce_change, decide
from acquisition.campaigns.follow_up import FORGET
from acquisition.campaigns.places import lock_campaign, release
from acquisition.campaigns.platforms import PLAIN
from acquisition.models import Assignment, Contributor, Payment, Scenario, Sequence, Step, Story
from acquisition.scenarios import drop_vectors
from acquisition.signals import contributor_erased
from loomcore.jobs.kinds import Store
from loomcore.jobs.queue import submit
from loomcore.models import Job
from loomcore.progress import Progress
from loomcore.refusal import Refusal
from loomcore.wording import counted

SECONDS_BETWEEN_LOOKS = 2


@dataclass(frozen=True, slots=True)
class Erasure:
    answers: int
    id_kept_for_pay: bool

    def __str__(self) -> str:
        erased = f"Erased {counted(self.answers, 'answer')}."
        if self.id_kept_for_pay:
            return f"{erased} Their id stays while pay is open. Erase again after paying."
        return erased


def find_contributor(name: str) -> Contributor:
    """By a platform's id, or by the reference on their finish page."""
    name = name.strip()
    found = list(Contributor.objects.filter(Q(platform_id=name) | Q(pseudonym=name)))
    if not found:
        raise Refusal(f'No contributor has the id or reference "{name}".')
    if len(found) > 1:
        choices = ", ".join(f"{one.pseudonym} ({one.platform})" for one in found)
        raise Refusal(f'Several contributors have the id "{name}". Name one of: {choices}.')
    return found[0]


@transaction.atomic
def erase(contributor: Contributor) -> Erasure:
    """Digests stay, so that importing an old export brings nothing back. So do the amounts."""
    visits = list(contributor.visits.select_related("campaign").order_by("campaign_id"))
    for visit in visits:
        lock_campaign(visit.campaign_id)
    assignments = Assignment.objects.filter(visit__contributor=contributor)
    for visit in visits:
        release(visit.campaign, visit.assignments.all())
    answers = decide(assignments, included=False)
    contributor.visits.update(erased=True, session_id="")
    assignments.update(draft={}, label="", flags=[], suspicion=0)
    answers += _exclude_links(contributor)

    sequences = Sequence.objects.filter(assignment__in=assignments)
    stories = Story.objects.filter(assignment__in=assignments)
    steps = Step.objects.filter(sequence__in=sequences)
    texts = list(steps.exclude(text="").values_list("text", flat=True))
    steps.update(text="", reference_event="")
    stories.update(text="")
    scenarios = list(Scenario.objects.filter(pk__in=assignments.values("item__scenario")))
    for scenario in scenarios:
        drop_vectors(scenario.pk)
        _look_again(str(scenario.pk))
    contributor_erased.send(
        Contributor,
        contributor=contributor,
        scenarios=scenarios,
        sequences=sequences,
        stories=stories,
        steps=texts,
    )
    transaction.on_commit(_empty_write_ahead_log)
    return Erasure(answers, id_kept_for_pay=not _forget_id(contributor))


def forget_vectors(job: Job, report: Progress) -> Store:
    """A job that read the text before its erasure may store vectors of it until that job ends."""
    scenario_id, _, watched = job.subject.partition(":")
    running = _running_jobs().filter(**{"pk": watched} if watched else {})
    still_running = list(running.values_list("id", flat=True))

    def store() -> str:
        for job_id in still_running:
            _look_again(f"{scenario_id}:{job_id}")
        if still_running and watched:
            return "Waiting for an earlier job"
        drop_vectors(int(scenario_id))
        return "Dropped"

    return store


def _running_jobs() -> QuerySet[Job]:
    running = Job.objects.filter(state=Job.State.RUNNING, due_at__gt=timezone.now())
    return running.exclude(kind=FORGET)


def _look_again(subject: str) -> None:
    delay = timedelta(seconds=SECONDS_BETWEEN_LOOKS)
    submit(FORGET, subject, "Drop the vectors of erased text", delay=delay)


def _exclude_links(contributor: Contributor) -> int:
    links = contributor.links.filter(included=True)
    announce_change(set(Scenario.objects.filter(pk__in=links.values("other_sequence__scenario"))))
    return links.update(included=False)


def _forget_id(contributor: Contributor) -> bool:
    undecided = Q(state__in=[Payment.State.DUE, Payment.State.WITHHELD])
    unsent = undecided | Q(state=Payment.State.FILED, payout__downloads=0)
    due = Payment.objects.filter(unsent, visit__contributor=contributor)
    if contributor.platform != PLAIN and due.exists():
        return False
    # An imported name stays, or else importing its file again would bring the links back.
    if contributor.platform != Contributor.IMPORTED:
        contributor.platform_id = f"{Contributor.ERASED}{contributor.pseudonym}"
        contributor.save(update_fields=["platform_id"])
    return True


def _empty_write_ahead_log() -> None:
    if connection.vendor == "sqlite":
        with connection.cursor() as cursor:
            cursor.execute("PRAGMA wal_checkpoint(TRUNCATE)")
