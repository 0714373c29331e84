"""The job that flags a campaign's answers, and picks its items anew as the scripts change."""

import re
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from datetime import timedelta
from statistics import median
from typing import TYPE_CHECKING

from django.db.models import QuerySet
from django.utils.module_loading import import_string

from acquisition.campaigns.choice_task import ChoiceTask, choice_task_of
from acquisition.models import Assignment, Campaign, Scenario, Sequence, SequenceOrigin, Story
from acquisition.quality.flags import (
    FAILED_CHECK,
    Flag,
    Judge,
    Writing,
    among_english,
    flag_choosing,
    flag_keys,
    flag_typing,
    typed_length,
)
from acquisition.services.campaigns import places
from acquisition.services.campaigns.judgements import judge
from acquisition.services.languages import language_of_scenario, language_of_stories
from loomcore.jobs.kinds import Store
from loomcore.jobs.queue import submit
from loomcore.language.languages import is_english, language_of
from loomcore.messages.progress import Progress
from loomcore.messages.refusal import Refusal
from loomcore.messages.wording import counted
from loomcore.models import Job

if TYPE_CHECKING:
    from loomcore.language.encoder import Encoder

SENTENCE_END = re.compile(
    r"(?<=[.!?\u061f\u0964])\s+|(?<=[。\uff01\uff1f])(?![」』”\uff09])\s*|\n+"
)
CHECK = "check-answers"
GATHERING_TIME = timedelta(seconds=15)

Found = dict[Assignment, list[Flag]]

_judge_paths: list[str] = []


def request_check(campaign: Campaign, delay: timedelta = GATHERING_TIME) -> Job:
    """Ask for the job. It is delayed, so that no contributor's request waits for the broker."""
    return submit(CHECK, campaign.pk, f"Check the answers of {campaign.name}", delay=delay)


def register_judge(path: str) -> None:
    """Let an upper app judge steps while a scenario has few answers.

    `path` names a function of the scenario and an encoder, so that only workers import it.
    """
    _judge_paths.append(path)


def check(job: Job, report: Progress) -> Store:
    if not (campaign := Campaign.objects.filter(pk=int(job.subject)).first()):
        raise Refusal("The campaign has been deleted.")
    answers = campaign.assignments.filter(
        answered_at__isnull=False, visit__erased=False, visit__left_out=""
    )
    usual_seconds = median(list(answers.values_list("seconds", flat=True)) or [0])
    proposals: places.Proposals = {}
    if task := choice_task_of(campaign):
        found = _flag_choices(task, campaign, answers, usual_seconds)
        with suppress(Refusal):  # Then the present items stay.
            proposals = places.propose_items(campaign)
    else:
        found = dict(_flag_writing(answers, usual_seconds, report))

    def store() -> str:
        places.lock_campaign(campaign.pk)
        for answer, flags in found.items():
            _store_flags(answers, answer, flags)
        if proposals:
            places.stock_items(campaign, proposals)
        return f"Flagged {sum(map(bool, found.values())):,} of {counted(len(found), 'answer')}"

    return store


def _store_flags(answers: QuerySet[Assignment], answer: Assignment, flags: list[Flag]) -> None:
    flags = [FAILED_CHECK] * answer.failed_check + flags
    stored = [{"kind": flag.kind, "reason": flag.reason} for flag in flags]
    if answer.suspicion is None or stored != answer.flags:
        suspicion = sum(flag.weight for flag in flags)
        answers.filter(pk=answer.pk).update(flags=stored, suspicion=suspicion)


def _flag_choices(
    task: ChoiceTask, campaign: Campaign, answers: QuerySet[Assignment], usual: float
) -> Found:
    """Flag each person's choices together, as one choice says little."""
    skills = judge(campaign).skills
    by_person: dict[int, list[Assignment]] = defaultdict(list)
    for answer in answers.select_related("visit", "item"):
        by_person[answer.visit.contributor_id].append(answer)
    found: Found = {}
    for person, own in by_person.items():
        known = [one.label == one.item.fixed_answer for one in own if one.item.known_answer]
        seconds = [one.seconds for one in own]
        flags = flag_choosing(seconds, usual, known, skills.get(person))
        found |= dict.fromkeys(own, flags + task.flag_person([one.label for one in own]))
    return found


def _flag_writing(
    answers: QuerySet[Assignment], usual: float, report: Progress
) -> Iterator[tuple[Assignment, list[Flag]]]:
    """Flag all answers of each scenario that has new ones, as each is judged by the others."""
    unchecked = answers.filter(suspicion=None).values("item__scenario")
    scenarios = list(Scenario.objects.filter(pk__in=unchecked))
    for index, scenario in enumerate(scenarios):
        report(index / len(scenarios), f"Checking {scenario.name}")
        own = answers.filter(item__scenario=scenario).select_related("visit__wording", "story")
        for answer, writing, flags in _flag_texts(scenario, list(own)):
            length, typed = sum(map(len, writing.parts)), sum(map(typed_length, writing.parts))
            flags += flag_typing(length, answer.pasted, answer.seconds, usual, typed)
            yield answer, flags + flag_keys(length, answer.key_presses, typed)


def _flag_texts(
    scenario: Scenario, answers: list[Assignment]
) -> Iterator[tuple[Assignment, Writing, list[Flag]]]:
    from acquisition.quality.chatbots import flag_chatbot
    from acquisition.quality.comparisons import flag_writings
    from loomcore.language.steps.encoder import for_language, for_steps
    from loomcore.services.vectors import StoringEncoder

    is_story = any(answer.story_id for answer in answers)
    writings = _stories(scenario) if is_story else _sequences(scenario)
    language = (language_of_stories if is_story else language_of_scenario)(scenario)
    encoder = for_language(StoringEncoder(scenario.vector_collection), language)
    asked = {pk: one for one in answers if (pk := one.story_id or one.sequence_id or 0) in writings}
    has_judge = is_english(language) and not is_story
    found = flag_writings(
        scenario.name,
        writings,
        asked,
        sorted({answer.visit.wording.texts["example"] for answer in answers}),
        encoder,
        step_encoder=None if is_story else for_steps(encoder, language),
        early_judge=_judge_for(scenario.name, encoder) if has_judge else None,
    )
    for pk, answer in asked.items():
        own = language_of(" ".join(writings[pk].parts))
        flags = among_english(found[pk], own) if is_english(language) else found[pk]
        lines = answer.story.text.split("\n") if answer.story else writings[pk].parts
        flags += flag_chatbot(lines, is_story=is_story, is_english=is_english(own or language))
        yield answer, writings[pk], flags


def _sequences(scenario: Scenario) -> dict[int, Writing]:
    by_people = Sequence.objects.filter(scenario=scenario).exclude(origin=SequenceOrigin.MODEL)
    sequences = by_people.prefetch_related("steps")
    return {
        one.pk: Writing(f"sequence {one.key}", steps, one.included)
        for one in sequences.order_by("id")
        if (steps := tuple(step.text for step in one.steps.all() if step.text))
    }


def _stories(scenario: Scenario) -> dict[int, Writing]:
    return {
        one.pk: Writing(
            f"story {one.key}", tuple(filter(None, SENTENCE_END.split(one.text))), one.included
        )
        for one in Story.objects.filter(scenario=scenario).exclude(text="").order_by("id")
    }


def _judge_for(scenario: str, encoder: "Encoder") -> Judge | None:
    judges = (import_string(path)(scenario, encoder) for path in _judge_paths)
    return next(filter(None, judges), None)
