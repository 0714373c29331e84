"""The project's runs in which a chat model drafts a script."""

from typing import TYPE_CHECKING

from django.db import transaction
from django.db.models import Q, QuerySet
from django.urls import reverse

from acquisition.corpus.cleaning import name_key
from acquisition.corpus.identity import text_digest
from loomcore.jobs.kinds import Store
from loomcore.messages.progress import Progress
from loomcore.models import ChatRun
from loomcore.services.chat_runs import drop_runs, open_run
from prediction.formats.step_lists import scenario_name
from prediction.generator.settings import CHAT_SAMPLES, DEFAULT_COUNT, check_amounts
from prediction.models import StoredDraft
from prediction.services.drafts import store_draft

if TYPE_CHECKING:
    from loomcore.chat.asking import Chat

USE = "draft"
SENDS = "Only the scenario's name, and a request for sequences of steps."


@transaction.atomic
def start_drafting(
    scenario: str, *, count: int = DEFAULT_COUNT, samples: int = CHAT_SAMPLES, seed: int = 0
) -> ChatRun:
    """Open or resume a run, which sends nothing yet. Its result replaces the scenario's draft.

    It takes the place of an unfinished run with other settings. It has no topic, as its prompts
    quote nobody.
    """
    name = scenario_name(scenario)
    check_amounts(count, samples)
    subject = text_digest(name_key(name))
    arguments = {"scenario": name, "count": count, "samples": samples, "seed": seed}
    others = [one.pk for one in open_runs().filter(subject=subject) if one.arguments != arguments]
    drop_runs(Q(pk__in=others, finished_at=None))
    return open_run(USE, subject, f'Draft "{name}" with a chat model', arguments=arguments)


def start_again(run: ChatRun) -> ChatRun:
    return start_drafting(**run.arguments)


def open_runs() -> QuerySet[ChatRun]:
    return ChatRun.objects.filter(use=USE, finished_at=None)


def run_behind(stored: StoredDraft) -> ChatRun | None:
    """Find the run that stored this draft, which is the first one to finish after it."""
    runs = ChatRun.objects.filter(use=USE, subject=text_digest(stored.name_key))
    return runs.filter(finished_at__gte=stored.drafted_at).last() if stored.chat_model else None


def work(run: ChatRun, chat: "Chat", report: Progress) -> Store:
    from prediction.generator.chat_samples import draft_with_chat

    draft = draft_with_chat(chat=chat, **run.arguments, progress=report)
    return lambda: store_draft(draft, chat_model=draft.model)


def result_url(run: ChatRun) -> str:
    drafts = StoredDraft.objects.filter(name_key=name_key(run.arguments["scenario"]))
    draft_id = run.finished_at and drafts.values_list("pk", flat=True).first()
    return reverse("draft", args=[draft_id]) if draft_id else reverse("drafts")
