"""A small use of a chat model: it picks a word of a scenario's steps, and then a letter of it."""

from django.db import connection

from acquisition.models import Step
from loomcore.chat.prompts import Prompt, quoted
from loomcore.messages.refusal import Refusal
from loomcore.services.chat_runs import Use, open_run
from tests.support.chat import data_of, reply_to

USE = Use("tests.chat.words.work", lambda run: "/admin/", "The scenario's steps.")


def pick(text, title="Pick a word"):
    def read(fields):
        if fields.get("word") not in quoted(text).split():
            raise Refusal("It names no word of the data.")
        return fields["word"]

    return Prompt(title, f"{title}.", quoted(text), '"word": "..."', read, 10)


def last_word(prompt):
    return reply_to(prompt, word=data_of(prompt).split()[-1])


def said(text, ending="stop", **message):
    return {"message": {"content": text, **message}, "finish_reason": ending}


def meanwhile(action, fault=None):
    """A stand-in's fault that does something while the request waits."""

    def act():
        try:
            action()
        finally:
            connection.close()
        return fault

    return act


def start(scenario):
    arguments = {"scenario": scenario.pk}
    return open_run("words", scenario.pk, "Words", topic=scenario.chat_topic, arguments=arguments)


def work(run, chat, report):
    steps = Step.objects.filter(sequence__scenario=run.subject, sequence__included=True)
    text = " ".join(steps.order_by("id").values_list("text", flat=True))
    (word,) = chat.ask([pick(text)], later=100, report=report)
    (letter,) = chat.ask([pick(" ".join(word), "Pick a letter")], report=report)
    return lambda: f"{chat.model} picked {letter}"
