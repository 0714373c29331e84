"""Storing drafts and answers, and ending a visit."""

from decimal import Decimal
from typing import Any

from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone

from acquisition.campaigns.tasks import Mistake, Task, task_named
from acquisition.contributors.entries import Entered, keystrokes
from acquisition.models import (
    Assignment,
    Campaign,
    Item,
    Payment,
    PaymentState,
    PlaceState,
    Visit,
    VisitState,
)
from acquisition.services.campaigns.flags import request_check
from acquisition.services.campaigns.places import claim_place, hold_end, lock_campaign, release
from acquisition.services.visits.exclusions import follow_visits
from acquisition.signals import answer_stored

CHANGING = ("place", "answered_at", "included", "link_id", "replaced_draft")
CHANGING_IN_VISIT = ("state", "erased", "left_out", "platform_status", "variables")
SHORT_STUDY_MINUTES = 5


def mistake_in(task: Task, assignment: Assignment, entered: Entered) -> str:
    """Why the answer can't be taken, or "". This stores nothing, and judges no attention check."""
    try:
        _read(task, assignment, entered)
    except Mistake as mistake:
        return str(mistake)
    return ""


def can_change(assignment: Assignment) -> bool:
    """Whether the task takes an answer. Choices can change until the visit ends, but no writing."""
    is_choice = task_named(assignment.campaign.task).can_change
    is_open = not assignment.answered_at or (is_choice and assignment.included)
    return assignment.visit.is_working and is_open


@transaction.atomic
def save_draft(assignment: Assignment, entered: Entered) -> bool:
    """Store a draft and renew the person's holds. Return False if the task has been answered."""
    lock_campaign(assignment.campaign_id)
    _renew_holds(assignment.visit_id, assignment.campaign)
    # Check the token again: a second session that has just taken over must not get this text.
    own = _unanswered(assignment).filter(visit__token=assignment.visit.token)
    return bool(own.update(draft=entered))


@transaction.atomic
def save_replaced_draft(assignment: Assignment, entered: Entered) -> None:
    lock_campaign(assignment.campaign_id)
    own = _unanswered(assignment).filter(replaced_token=assignment.replaced_token)
    own.update(replaced_draft=entered)


def can_answer_questions(visit: Visit) -> bool:
    """Whether the answers to the campaign's questions can change. No text has a copy yet."""
    return visit.is_working and not visit.assignments.exclude(answered_at=None).exists()


@transaction.atomic
def store_variables(visit: Visit, answers: dict[str, str]) -> None:
    """Keep the answers to the campaign's questions, in place of earlier ones. "" is no answer."""
    lock_campaign(visit.campaign_id)
    visit.refresh_from_db(fields=[*CHANGING_IN_VISIT, "has_questions", "answered_at"])
    if not can_answer_questions(visit):
        return
    if visit.has_questions:  # The first task's time starts here.
        visit.has_questions, visit.answered_at = False, timezone.now()
    visit.variables = {name: x for name, x in (visit.variables | answers).items() if x}
    visit.save(update_fields=["variables", "has_questions", "answered_at"])
    _renew_holds(visit.pk, visit.campaign)
    _follow_exclusion(visit.campaign, visit)


def store_answer(assignment: Assignment, entered: Entered) -> bool:
    """Commit the answer. Return False if another answer stands instead."""
    task = task_named(assignment.campaign.task)
    answer = _read(task, assignment, entered)
    with transaction.atomic():
        lock_campaign(assignment.campaign_id)
        if not _refresh(assignment):
            return False
        if not can_change(assignment):
            return task.is_stored(Assignment.objects.get(pk=assignment.pk), answer)
        task.store(assignment, answer)
        if assignment.answered_at:
            _save(assignment, "label", "link", suspicion=None)
        else:
            _record(assignment, entered)
            _move_on(assignment)
            _follow_exclusion(assignment.campaign, assignment.visit)
        request_check(assignment.campaign)
        answer_stored.send(Assignment, assignment=assignment)
    return True


@transaction.atomic
def skip(assignment: Assignment) -> None:
    """Drop a task whose item can no longer be shown, so that it traps nobody."""
    lock_campaign(assignment.campaign_id)
    unanswered = Assignment.objects.filter(pk=assignment.pk, answered_at=None)
    Item.objects.filter(pk=assignment.item_id).update(retired=True)
    release(assignment.campaign, unanswered)
    unanswered.delete()


@transaction.atomic
def next_number(visit: Visit) -> int | None:
    """The number of the first unanswered task. If there is none, this ends the visit."""
    lock_campaign(visit.campaign_id)
    visit.refresh_from_db(fields=["state", "left_out", "platform_status"])
    unanswered = visit.assignments.filter(answered_at=None).order_by("number")
    number = unanswered.values_list("number", flat=True).first()
    if number is None and visit.state == VisitState.WORKING:
        _finish(visit, has_failed(visit))
        visit.save(update_fields=["state", "variables"])
        _follow_exclusion(visit.campaign, visit)
    return number


def has_failed(visit: Visit) -> bool:
    """Whether the person has missed too many attention checks.

    By Prolific's rule, that is one in a study of under five minutes, and otherwise two.
    """
    allowed = 0 if visit.wording.terms["minutes"] < SHORT_STUDY_MINUTES else 1
    return visit.assignments.filter(failed_check=True).count() > allowed


def _read(task: Task, assignment: Assignment, entered: Entered) -> Any:
    wording = assignment.visit.wording
    answer = task.read(assignment.item, wording, entered)
    if assignment.attention_word and not assignment.answered_at and not entered.get("check"):
        raise Mistake(wording.say("check_missing"))
    return answer


def _unanswered(assignment: Assignment) -> QuerySet[Assignment]:
    return Assignment.objects.filter(pk=assignment.pk, answered_at=None, visit__erased=False)


def _refresh(assignment: Assignment) -> bool:
    """Read again, under the lock, all that another request can have changed."""
    names = [*CHANGING, *(f"visit__{name}" for name in CHANGING_IN_VISIT)]
    for row in Assignment.objects.filter(pk=assignment.pk).values(*names):
        for name, value in row.items():
            own = name.removeprefix("visit__")
            setattr(assignment if own == name else assignment.visit, own, value)
        return True
    return False


def _follow_exclusion(campaign: Campaign, visit: Visit) -> None:
    """Keep a late answer or reward out too, if the visit is a test or has been withdrawn."""
    if visit.left_out or visit.platform_status:
        follow_visits(campaign, [visit.pk])


def _record(assignment: Assignment, entered: Entered) -> None:
    if assignment.place == PlaceState.HELD:
        assignment.place = PlaceState.FILLED
    elif not assignment.item.known_answer:
        assignment.place = claim_place(assignment.campaign, assignment.item_id)
    assignment.answered_at = now = timezone.now()
    word, counted = assignment.attention_word, keystrokes(entered, assignment.replaced_draft)
    _save(
        assignment,
        *("place", "answered_at", "label", "sequence", "story", "link"),
        held_until=None,
        draft={},
        replaced_draft={},
        seconds=(now - assignment.visit.answered_at).total_seconds(),
        pasted=counted.pasted,
        key_presses=counted.presses,
        failed_check=bool(word) and entered.get("check") != [word],
    )


def _save(assignment: Assignment, *changed: str, **values: Any) -> None:
    for name, value in values.items():
        setattr(assignment, name, value)
    assignment.save(update_fields=[*changed, *values])


def _move_on(assignment: Assignment) -> None:
    visit = assignment.visit
    visit.answered_at, visit.has_questions = timezone.now(), False
    if visit.task_count > 1 and visit.assignments.filter(answered_at=None).exists():
        _renew_holds(visit.pk, assignment.campaign)
    else:
        _finish(visit, (visit.task_count > 1 or assignment.failed_check) and has_failed(visit))
    visit.save(update_fields=["state", "answered_at", "has_questions", "variables"])


def _renew_holds(visit_id: int, campaign: Campaign) -> None:
    held = Assignment.objects.filter(visit=visit_id, place=PlaceState.HELD)
    held.update(held_until=hold_end(campaign))


def _finish(visit: Visit, failed: bool) -> None:
    """End the visit with the reward that the person was shown, withheld after failed checks."""
    visit.state = VisitState.FAILED if failed else VisitState.FINISHED
    visit.variables = {}  # Their texts have them now.
    reward = Payment(
        visit=visit,
        amount=Decimal(visit.wording.terms["amount"]),
        currency=visit.wording.terms["currency"],
        state=PaymentState.WITHHELD if failed else PaymentState.DUE,
    )
    # Prolific may have paid it already, if an owner approved their unfinished submission.
    Payment.objects.bulk_create([reward], ignore_conflicts=True)
