"""The page of a campaign's own questions, which comes between consent and the first task."""

from collections.abc import Mapping
from typing import Any, NamedTuple

from django.http import HttpRequest, HttpResponse, HttpResponseRedirect

from acquisition.contributors.questions import NUMBER, Question
from acquisition.corpus.cleaning import printable
from acquisition.corpus.variables import MAX_VALUE_LENGTH
from acquisition.crowd import pages
from acquisition.crowd.work import visit_url
from acquisition.models import Visit, Wording
from acquisition.services.campaigns.wordings import stored_wording
from acquisition.services.visits.answers import can_answer_questions, store_variables


class Field(NamedTuple):
    """A question as the page shows it, with what was entered."""

    id: str
    question: Question
    text: str
    options: list[tuple[str, str]]
    entered: str
    value: str | None
    mistake: str


@pages.crowd_page
def questions(request: HttpRequest, token: str, visit_token: str) -> HttpResponse:
    onward = HttpResponseRedirect(visit_url(token, visit_token))
    visit = Visit.objects.filter(token=visit_token, campaign__token=token).first()
    if not (visit and can_answer_questions(visit)):
        return onward
    wording = stored_wording(token, visit.wording_id)
    if not wording.questions:
        return onward
    if not are_answered(request, fields := fields_of(request, wording, visit.variables)):
        return questions_page(wording, fields)
    store_variables(visit, {one.question.name: one.value or "" for one in fields})
    return onward


def fields_of(
    request: HttpRequest, wording: Wording, stored: Mapping[str, str] | None = None
) -> list[Field]:
    fields = []
    for number, question in enumerate(wording.questions, start=1):
        earlier = stored.get(question.name, "") if stored and request.method != "POST" else ""
        entered = printable(request.POST.get(name := f"question-{number}", earlier))
        value = question.value_of(entered)
        phrase = "not_a_number" if question.kind == NUMBER else "not_anonymous"
        mistake = wording.say(phrase, limit=MAX_VALUE_LENGTH) if value is None else ""
        options = [(one, wording.texts[question.key_of(one)]) for one in question.options]
        text = wording.texts[question.key]
        fields.append(Field(name, question, text, options, entered, value, mistake))
    return fields


def are_answered(request: HttpRequest, fields: list[Field]) -> bool:
    return request.method == "POST" and not any(field.mistake for field in fields)


def questions_page(wording: Wording, fields: list[Field], **context: Any) -> HttpResponse:
    context |= {"title": wording.texts["about_title"], "limit": MAX_VALUE_LENGTH}
    return pages.page("crowd/questions.html", wording, fields=fields, **context)
