"""A request for each page, and for each form and script call that pages make."""

import json
import random
from collections.abc import Iterator
from typing import Any

from django.contrib import admin
from django.core import signing
from django.test import RequestFactory
from django.utils import timezone

from acquisition.admin.campaigns.preview import PAGES as PREVIEWS
from acquisition.admin.campaigns.settings import CampaignForm
from acquisition.campaigns.tasks import TASKS
from acquisition.contributors.platforms import PROLIFIC
from acquisition.crowd.entrance import Ticket
from acquisition.services.visits.arrivals import Arrival
from alignment.admin.layout import DOWNLOADS, VIEWS
from alignment.services import proposals
from benchmarks.everything.api import HOLD, NEW_CAMPAIGN
from benchmarks.everything.chat import answer
from benchmarks.everything.inputs import STORY_WITH_A_GAP
from benchmarks.everything.landmarks import Landmarks
from benchmarks.everything.requests import OWNER, PASSWORD, Request, get, post, submit
from benchmarks.everything.study import WRITING, acceptance, an_answer, groups_of, person
from loomcore.chat.endpoint import Endpoint
from loomcore.models import Exchange
from loomcore.services.log import next_number
from prediction.generator.draft_files import FORMATS
from prediction.generator.settings import Training
from scriptloom.exports import EXPORTS
from textmapping.services.suggestions import suggestions

ERASURE = submit("/admin/erase/", {"contributor": "steps0", "confirmed": "yes"})
"""It goes last, as no rollback brings back the release's file that it deletes."""


def page_requests(marks: Landmarks, upload: tuple[str, bytes]) -> Iterator[Request]:
    yield from _frame()
    yield from _model_pages()
    yield from _files(marks, upload)
    yield from _contributing(marks)
    yield from _campaigns(marks)
    yield from _pay(marks)
    yield from _workbench(marks)
    yield from _reviewing(marks)
    yield from _scores(marks, upload)
    yield from _stories(marks)
    yield from _prediction()
    yield from _drafts()
    yield from _chat_model(marks)


def _frame() -> Iterator[Request]:
    yield from map(get, ["/admin/", "/health", "/admin/acquisition/", "/admin/jsi18n/"])
    yield from map(get, ["/admin/search/?s=cake", "/admin/auth/user/{user}/password/"])
    yield from map(get, ["/admin/password_change/", "/admin/password_change/done/"])
    yield from (get("/", 302), get("/admin/nowhere", 404), get("/admin/autocomplete/", 403))
    yield get("/admin/r/{content_type}/{scenario}/", 404)
    yield (logout := submit("/admin/logout/", status=200))
    yield get("/admin/login/", after=[logout])
    yield submit("/admin/login/", {"username": OWNER, "password": PASSWORD}, after=[logout])
    yield from (get("/admin/api/"), submit("/admin/api/", {"name": "new"}, status=200))
    yield submit("/admin/api/{token}/revoke/")
    yield get("/admin/jobs/{job}/")
    yield from map(submit, ["/admin/jobs/{job}/cancel/", "/admin/jobs/{job}/retry/"])


def _model_pages() -> Iterator[Request]:
    """List Django's own pages. Most models can't be added or deleted there."""
    admin.autodiscover()
    (request := RequestFactory().get("/")).user = person(OWNER)
    for model, pages in admin.site._registry.items():
        name = model._meta.model_name
        at = f"/admin/{model._meta.app_label}/{name}/"
        row = f"{at}{{{name}}}/"
        yield from (get(at), get(f"{at}?q=cake"), get(f"{row}history/"), get(row, 302))
        yield get(f"{at}add/", 200 if pages.has_add_permission(request) else 403)
        yield get(f"{row}delete/", 200 if pages.has_delete_permission(request) else 403)
        yield get(f"{row}change/", 302 if name == "story" else 200)


def _files(marks: Landmarks, upload: tuple[str, bytes]) -> Iterator[Request]:
    yield from (get("/admin/import/"), submit("/admin/import/", files={"files": upload}))
    yield get("/admin/variables/")
    groups = {"files": ("groups.csv", groups_of(marks.scenario))}
    yield submit("/admin/variables/", {"variable": 4, "shown_ids": "on"}, files=groups)
    yield submit("/admin/variables/{scenario}/delete/", {"name": "group"})
    yield get("/admin/export/")
    yield from (get(f"/admin/export/{name}/?scenario={{name}}") for name in EXPORTS)
    yield from map(get, ["/admin/releases/", "/admin/releases/{release}/"])
    details = {"version": "new", "title": "New", "licence": "cc0-1.0", "seed": 1}
    yield submit("/admin/releases/", details)
    yield submit("/admin/releases/held/", {"keep": f"step-{marks.ids['next_step']}"}, after=[HOLD])


def _contributing(marks: Landmarks) -> Iterator[Request]:
    for task, campaign in marks.campaigns.items():
        link, visit = f"/c/{{{task}_link}}/", f"/c/{{{task}_link}}/{{{task}_visit}}/"
        ticket = Ticket(Arrival(PROLIFIC, "new"), campaign.wording_id, timezone.now().timestamp())
        answer = dict(an_answer(marks.open_tasks[task], random.Random(0)))
        yield get(f"{link}?PROLIFIC_PID=new")
        yield submit(link, {"ticket": signing.dumps(ticket, salt=campaign.token)})
        yield from (get(f"{visit}1/"), submit(f"{visit}1/draft/", answer))
        yield (sent := submit(f"{visit}1/", answer))
        yield get(visit, 200 if task in WRITING else 302, after=[sent])
    about = "/c/{story_link}/{story_visit}/about/"
    yield from (get(about), submit(about, {"question-1": "18-39"}))
    yield get("/c/{steps_link}/declined/prolific/")
    yield get("/c/{steps_link}/no/such/page/", 404)


def _campaigns(marks: Landmarks) -> Iterator[Request]:
    yield get("/admin/campaigns/")
    for task in TASKS:
        at = f"/admin/campaigns/{{{task}_campaign}}/"
        yield get(f"/admin/campaigns/new/{task}/")
        yield from (get(at + x) for x in ("", "progress/", "panels/", "answers/", "preview/task/"))
        if task not in WRITING:
            yield from (get(f"{at}judgements/"), get(f"{at}judgements/download/"))
    at = "/admin/campaigns/{steps_campaign}/"
    yield from (
        get(f"{at}preview/{name}/") for name in PREVIEWS if name not in ("task", "questions")
    )
    yield get("/admin/campaigns/{story_campaign}/preview/questions/")
    yield from (get(f"{at}settings/"), get(f"{at}translation/"))
    yield submit(f"{at}settings/", settings := _as_shown(CampaignForm(marks.campaigns["steps"])))
    yield submit("/admin/campaigns/new/steps/", settings | {"name": "new"})
    yield submit(f"{at}translation/", {"language": "de"})
    yield submit(f"{at}state/open/")
    yield submit(f"{at}answers/decide/", {"verdict": "keep:unflagged"})
    yield submit("/admin/campaigns/{pair_campaign}/judgements/{item}/", {"label": ""})
    yield submit("/admin/campaigns/{next_campaign}/delete/", after=[NEW_CAMPAIGN])
    yield from (get(f"{at}people/"), submit(f"{at}people/{{visit}}/", {"verdict": "test"}))
    yield from map(get, ["/admin/erase/", "/admin/erase/?sequence={sequence}"])


def _as_shown(form: CampaignForm) -> dict[str, Any]:
    return {field.name: field.value() for field in form if field.value() is not None}


def prolific_export(people: int) -> bytes:
    rows = (f"steps{number},APPROVED\n" for number in range(people))
    return "".join(["Participant id,Status\n", *rows]).encode()


def _pay(marks: Landmarks) -> Iterator[Request]:
    at = "/admin/campaigns/{steps_campaign}/pay/"
    export = "export.csv", prolific_export(marks.campaigns["steps"].visits.count() - 1)
    yield get(at)
    yield (bonus := submit(f"{at}bonus/", {"name": "thanks", "amount": "0.50"}))
    yield submit(f"{at}files/", {"bonus": "yes"}, after=[bonus])
    yield from (submit(f"{at}top-up/"), submit(f"{at}adjustment/", {"amount": "2.00"}))
    yield submit(f"{at}files/{{payout}}/", status=200)
    yield submit(f"{at}reconcile/", files={"export": export}, status=200)
    yield submit("/admin/campaigns/{pair_campaign}/pay/{payment}/", {"withhold": "yes"})


def _scores(marks: Landmarks, upload: tuple[str, bytes]) -> Iterator[Request]:
    at = "/admin/scripts/{scenario}/scores/"
    yield from (get(at + x) for x in ("", "{scored}/", "scores.csv", "placements.csv", "norm.csv"))
    yield from (submit(f"{at}pin/", {"version": 1}), submit(f"{at}run/"))
    yield submit(f"{at}add/", files={"files": upload})
    position = marks.scored_step.position
    correction = {f"event-{position}": "none", f"seen-{position}": 0}
    yield submit(f"{at}{{scored}}/correct/", correction)


def _workbench(marks: Landmarks) -> Iterator[Request]:
    at = "/admin/scripts/{scenario}/"
    yield from (get(f"{at}?view={view.lower()}") for view in VIEWS)
    yield from (get(f"{at}{x}/") for x in ("controls", "state", "coverage", "history", "start"))
    yield from (get(at + x) for x in ("graph/?seen={seen}", "split/?event={event}"))
    yield get(f"{at}changes/?from=1")
    yield from (get(f"{at}norms/{name}") for name in ("", "report.html", "steps.csv"))
    yield submit(f"{at}norms/stability/")
    yield from (get(f"{at}script.{format}") for format in DOWNLOADS)
    yield from (get(f"{at}{x}?version=1") for x in ("", "script.json"))
    yield (edit := post(f"{at}edit/?seen={{seen}}", marks.merge))
    yield (undo := post(f"{at}undo/", after=[edit]))
    yield post(f"{at}redo/", after=[edit, undo])
    yield from map(submit, ["/admin/scripts/align/", f"{at}align/", f"{at}withdraw/"])
    yield from (submit(at + x, {"seen": marks.review.state}) for x in ("restore/1/", "approve/"))
    labels = "\n".join(event.label for event in marks.review.script.events[::3])
    yield from (submit(f"{at}start/template/", {"labels": labels}), submit(f"{at}start/gold/"))


def _reviewing(marks: Landmarks) -> Iterator[Request]:
    at = "/admin/scripts/{scenario}/"
    answer = {"edit": json.dumps(marks.merge), "seen": marks.review.state}
    yield from (get(f"{at}questions/"), submit(f"{at}questions/reply/", answer, status=200))
    yield from (get(f"{at}reviewers/"), submit(f"{at}reviewers/settle/", answer))
    yield (start := submit(f"{at}reviewers/start/"))
    yield submit(f"{at}reviewers/finish/", after=[start])


def _stories(marks: Landmarks) -> Iterator[Request]:
    at, of = "/admin/stories/{story}/", "/admin/stories/of/{scenario}/"
    yield from map(get, [at, f"{at}?pass=own", f"{at}patterns/?start={{start}}"])
    yield post(f"{at}edit/?seen={{correction}}", acceptance(marks.story), note="accept")
    yield (edit := post(f"{at}edit/?seen={{correction}}", marks.retyping, note="retype"))
    yield (undo := post(f"{at}undo/", after=[edit]))
    yield post(f"{at}redo/", after=[edit, undo])
    yield from map(submit, [f"{at}move/", "/admin/stories/place/", f"{of}map/"])
    yield from (get(f"{of}suggestions/"), get(f"{of}agreement/"), get(f"{of}pass/", 302))
    wording = next((one.wording for one in suggestions(marks.scenario)), "")
    verdict = {"verdict": "dismiss" if wording else "reopen", "wording": wording}
    yield submit(f"{of}suggestions/decide/", verdict)


def _prediction() -> Iterator[Request]:
    yield from map(get, ["/admin/predict/", "/admin/models/", "/admin/models/default/download/"])
    yield get("/admin/models/schemas/")
    yield submit("/admin/predict/", {"text": STORY_WITH_A_GAP}, status=200, showing=b"<li dir=")
    yield submit("/admin/models/default/train/", {"source": "stories"})
    yield submit("/admin/models/default/delete/")


def _chat_model(marks: Landmarks) -> Iterator[Request]:
    at, chat = "/admin/scripts/{scenario}/revision/", "/admin/chat/{chat}/"
    left = proposals.proposal_of(proposals.stored_proposal(marks.scenario), marks.review).changes
    yield from (get(at), submit(f"{at}revise/"), submit(f"{at}dismiss/"))
    yield (accept := submit(f"{at}accept/", {"change": [change.key for change in left]}))
    yield submit(f"{at}undo/", {"number": next_number(marks.scenario.decisions)}, after=[accept])
    yield submit("/admin/drafts/chat/", {"scenario": "making tea"})
    yield submit("/admin/stories/of/{scenario}/ask-model/")
    yield submit("/admin/stories/of/{scenario}/remove-model-labels/")
    yield from (get(chat), submit(f"{chat}discard/"), submit(f"{chat}anew/"))
    yield submit(f"{chat}send/", {"to": str(Endpoint.from_environment())})
    waiting = Exchange.objects.get(runs=marks.ids["chat"])
    yield submit(f"{chat}paste/", {f"reply-{waiting.pk}": answer(waiting.prompt)})


def _drafts() -> Iterator[Request]:
    at = "/admin/drafts/{draft}/"
    yield from map(get, ["/admin/drafts/", at, *(f"{at}download/{x}/" for x in FORMATS)])
    yield get(f"{at}comparison/report.html")
    yield from map(submit, [f"{at}include/", f"{at}delete/"])
    yield submit("/admin/drafts/new/", {"scenario": "making tea"}, neural=True)
    yield submit(
        "/admin/drafts/fine-tune/", {"base": Training.base, "form": Training.form}, neural=True
    )
