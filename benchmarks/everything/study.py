"""What people leave in a project: answers, pay, decisions, versions, corrections and jobs."""

import random
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from io import StringIO
from itertools import cycle, islice

from django.contrib.auth.models import User
from django.utils import timezone

import scriptloom
from acquisition.campaigns.tasks import TASKS
from acquisition.contributors.entries import Entered
from acquisition.contributors.platforms import PROLIFIC
from acquisition.contributors.questions import EXAMPLE
from acquisition.formats.reading import ReadOptions
from acquisition.formats.steps_table import write_steps
from acquisition.models import Assignment, Campaign, Scenario, Visit
from acquisition.services.campaigns.flags import CHECK
from acquisition.services.campaigns.judgements import prompt_of
from acquisition.services.campaigns.setup import create_campaign, open_campaign
from acquisition.services.campaigns.wordings import present_wording
from acquisition.services.imports.joins import JoinOptions, join_variables
from acquisition.services.payments import ledger
from acquisition.services.sequences import load_sequences, stream_sequences
from acquisition.services.visits import answers as answering
from acquisition.services.visits.arrivals import Arrival, join
from alignment.formats.script_json import script_json
from alignment.norms.ratings import SCALES
from alignment.services import passes, proposals, scores, versions
from alignment.services.decisions import apply_edit
from alignment.services.reviews import require_review
from benchmarks.everything.chat import chat_endpoint
from loomcore.files.sources import Source
from loomcore.jobs.attempts import run_job
from loomcore.jobs.outcomes import outcome_of
from loomcore.models import Job
from loomcore.services.chat_callers import complete
from loomcore.services.chat_runs import request_step
from prediction.generator.settings import DEFAULT_COUNT, DEFAULT_SAMPLES
from prediction.models import StoredDraft
from prediction.services.chat_drafts import start_drafting
from scriptloom.services.access import issue_token
from scriptloom.services.clearances import decide_hold, find_holds
from textmapping.services.corrections import correct
from textmapping.services.passes import open_pass
from textmapping.services.stories import StoredStory, load_stories

WRITING = ("steps", "story")
CHOICES_EACH = 5


def person(name: str) -> User:
    return User.objects.get_or_create(username=name, is_staff=True, is_superuser=True)[0]


def collect_writing(focus: Scenario, scenarios: Sequence[Scenario], crowd: int) -> None:
    """Collect sequences and stories. This comes before aligning, so that scripts are up to date."""
    steps = _hold_campaign(focus, "steps", scenarios, crowd, quota=2 * crowd)
    ledger.make_payouts(steps, bonus=False)
    _hold_campaign(
        focus, "story", [focus], crowd // 10 + 1, quota=crowd, min_words=20, questions=EXAMPLE
    )
    join_variables(Source("groups.csv", groups_of(focus)), JoinOptions(["group"], shown_ids=True))


def groups_of(focus: Scenario) -> bytes:
    """A table that puts the sequences into two groups, as "group" and again as "spare"."""
    keys = enumerate(focus.sequences.order_by("id").values_list("key", flat=True))
    rows = (f"{focus.name},{key},{'ab'[n % 2]},{'ab'[n % 2]}\n" for n, key in keys)
    return "".join(["scenario,sequence,group,spare\n", *rows]).encode()


def review_script(focus: Scenario, crowd: int) -> None:
    """Review a script up to an approved version, and add edits that no version holds yet."""
    rounds, reviewers = crowd // 100 + 1, [person("ann"), person("bo")]
    edits = _moves(focus)
    for _ in range(rounds):
        for edit in islice(edits, min(crowd // 2, 10)):
            apply_edit(focus, reviewers[0], edit, seen=None)
        versions.approve(focus, reviewers[0], seen=None)
    for reviewer in reviewers:
        branch = passes.start_pass(focus, reviewer)
        for edit in islice(edits, min(crowd // 2, 10)):
            apply_edit(focus, reviewer, edit, seen=None, branch=branch)
        passes.finish_pass(focus, reviewer)
    for edit in islice(edits, min(crowd // 2, 10)):
        apply_edit(focus, reviewers[0], edit, seen=None)
    _score_people(focus, crowd)


def _score_people(focus: Scenario, crowd: int) -> None:
    """The new people are the scenario's own, each less a step."""
    sequences = islice(cycle(load_sequences(focus)), crowd)
    people = (replace(x, id=str(n), steps=x.steps[1:]) for n, x in enumerate(sequences, 1))
    write_steps(table := StringIO(), people, with_events=False)
    scores.pin_norm(focus)
    scores.add_people(focus, [Source("people.csv", table.getvalue().encode())], ReadOptions())
    outcome_of(scores.request_scoring(focus))


def review_stories(focus: Scenario, scenarios: Sequence[Scenario], crowd: int) -> None:
    """Correct mapped stories, and run a campaign of each task in which people choose."""
    for stored in islice(load_stories(focus), crowd // 20 + 1):
        correct(stored.row, person("ann"), acceptance(stored))
        unaided = open_pass(stored.row, person("bo"))
        correct(stored.row, person("bo"), acceptance(unaided), independent=True)
    told = [focus, *(one for one in scenarios if one != focus and one.stories.exists())]
    for task in (name for name in TASKS if name not in WRITING):
        people, checks = crowd // 20 + 1, {"attention_checks": 0, "known_answers": 0}
        settings = checks | {"quota": 2, "tasks_each": CHOICES_EACH, "items_each": 5 * people + 10}
        if task in SCALES:  # A script has few events, so many people rate each.
            settings["quota"] = people + 10
        _hold_campaign(focus, task, told[: people // 10 + 2], people, **settings)
    for name in range(crowd // 50 + 1):
        issue_token(person(f"reviewer {name}"), "notebook")


def add_draft(focus: Scenario) -> None:
    """People's sequences stand in for a language model's, so that this needs no PyTorch."""
    written = [
        [x.text for x in one.steps] for one in islice(stream_sequences(focus), DEFAULT_SAMPLES)
    ]
    script = scriptloom.induce(written, focus.name)
    StoredDraft.objects.create(
        scenario=focus.name,
        name_key=focus.name_key,
        script=script_json(script).decode(),
        event_count=len(script.events),
        sequences=written[:DEFAULT_COUNT],
        knew_scenario=True,
    )


def ask_a_model(focus: Scenario) -> None:
    """A proposal of which one change is accepted, and a run that waits for its reply."""
    with chat_endpoint():
        complete(partial(proposals.start_revision, focus))
    proposal = proposals.proposal_of(proposals.stored_proposal(focus), require_review(focus))
    proposals.accept(focus, None, [proposal.changes[-1].key])
    outcome_of(request_step(start_drafting("making a salad")))


def settle() -> None:
    """Answers get their flags, and nothing is left to hold up a release or to occupy a worker."""
    Job.objects.filter(kind=CHECK, state=Job.State.QUEUED).update(due_at=timezone.now())
    for job in Job.objects.filter(kind=CHECK, state=Job.State.QUEUED):
        run_job(job.pk)
    Job.objects.filter(state=Job.State.QUEUED).update(state=Job.State.CANCELLED)
    for hold in find_holds():
        decide_hold(hold.id, keep=True, decided_by="ann")


def campaign_name(focus: Scenario, task: str) -> str:
    return f"{task} for {focus.name}"


def acceptance(stored: StoredStory) -> dict[str, object]:
    labels = [
        {"span": [one.start, one.end], "type": one.type, "kind": one.kind}
        for one in stored.mapped.events
    ]
    return {"action": "accept", "labels": labels}


def an_answer(assignment: Assignment, chance: random.Random) -> Entered:
    """Written answers are the scenario's own steps, put together anew."""
    if prompt := prompt_of(assignment.campaign, assignment.item):
        return {"choice": [chance.choice(prompt.options[:3]).value]}
    sequences = assignment.item.scenario.sequences.order_by("id")[:10].prefetch_related("steps")
    texts = [[step.text for step in one.steps.all()] for one in sequences]
    steps = [(own := chance.choice(texts))[place * len(own) // 8] for place in range(8)]
    return {"step": steps, "story": [" ".join(f"Then I had to {x.lower()}." for x in steps)]}


def _hold_campaign(
    focus: Scenario, task: str, scenarios: Sequence[Scenario], people: int, **settings: int
) -> Campaign:
    """Run a campaign, and leave one more person who has consented and is still at work."""
    names, chance = [one.name for one in scenarios], random.Random(task)
    name = campaign_name(focus, task)
    open_campaign(campaign := create_campaign(name, task, names, platform=PROLIFIC, **settings))
    for number in range(people):
        for assignment in _visit(campaign, f"{task}{number}").assignments.order_by("number"):
            answering.store_answer(assignment, an_answer(assignment, chance))
    _visit(campaign, "unfinished")
    return campaign


def _visit(campaign: Campaign, name: str) -> Visit:
    arrival = Arrival(PROLIFIC, name, "study", name)
    visit = join(campaign, arrival, present_wording(campaign), timezone.now())
    assert visit, f"{campaign} is full."
    return visit


def _moves(focus: Scenario) -> Iterator[dict[str, object]]:
    """Make edits that each take another step to the event after its own."""
    events = require_review(focus).script.events
    homes = {step.key: row for row, event in enumerate(events) for step in event.descriptions}
    keys = [key for key, row in homes.items() if len(events[row].descriptions) > 1]
    for key in random.Random(0).sample(keys, len(keys)):
        yield {"kind": "move", "steps": [key], "event": events[(homes[key] + 1) % len(events)].id}
