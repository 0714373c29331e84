"""A campaign's own short questions and link parameters, whose values become variables."""

import re
import unicodedata
from collections.abc import Iterable, Mapping
from contextlib import suppress
from typing import NamedTuple

from acquisition.corpus import variables
from acquisition.corpus.cleaning import one_line
from acquisition.corpus.ids import find_contacts
from loomcore.messages.refusal import Place, Refusal

MAX_QUESTIONS, MAX_OPTIONS, MAX_QUESTION_LENGTH = 10, 30, 300
MAX_PARAMETERS = 10
NUMBER, TEXT, CHOICE = "number", "text", "choice"
EXAMPLE = "age group: How old are you? [18-39 | 40-64 | 65 or older]"
NAME_END = re.compile(r"[:\N{FULLWIDTH COLON}]")
FIGURE = re.compile(r"-?[0-9]{1,6}(?:\.[0-9]{1,2})?")
"""With three decimals, 1,000 could be one or a thousand."""
PARAMETER = re.compile(r"[A-Za-z][A-Za-z0-9_-]*")
PHRASES = {
    "about_title": "About you",
    "about_hint": "You can leave any of these questions unanswered.",
    "no_answer": "Prefer not to say",
    "not_a_number": "Please give a number, or leave this empty.",
    "not_anonymous": "Please keep it to {limit} characters, with no contact details or ids.",
}
"""Only a campaign with questions has these."""


class Question(NamedTuple):
    name: str
    """The variable that its answers become."""
    text: str
    kind: str
    options: list[str]

    @property
    def key(self) -> str:
        return f"ask:{self.name}"

    def key_of(self, option: str) -> str:
        return f"{self.key}:{option}"

    @property
    def texts(self) -> dict[str, str]:
        """Its words by key. A translated option is still stored as the owner named it."""
        return {self.key: self.text} | {self.key_of(option): option for option in self.options}

    def value_of(self, entered: str) -> str | None:
        """The value to keep, "" for no answer, or None if it can't be taken."""
        if not (entered := one_line(entered)) or self.kind == CHOICE:
            return entered if entered in self.options else ""
        if self.kind == NUMBER:
            entered = unicodedata.normalize("NFKC", entered).replace(",", ".")
            return f"{float(entered):.10g}" if FIGURE.fullmatch(entered) else None
        with suppress(Refusal):
            value = variables.clean_value(entered, self.name, Place(""))
            return None if find_contacts(value) else value
        return None


def parse_questions(text: str) -> list[Question]:
    """Read a question from each line: NAME: TEXT, then [A | B] for a choice or [number]."""
    lines = list(filter(None, map(one_line, text.splitlines())))
    if len(lines) > MAX_QUESTIONS:
        raise Refusal(f"The limit is {MAX_QUESTIONS} questions. Ask fewer.")
    found = [_question(line, Place(f"Question {n}")) for n, line in enumerate(lines, start=1)]
    check_distinct(one.name for one in found)
    return found


def parse_parameters(text: str) -> list[str]:
    names = text.replace(",", " ").split()
    if len(names) > MAX_PARAMETERS:
        raise Refusal(f"The limit is {MAX_PARAMETERS} parameters. Name fewer.")
    for name in names:
        if not PARAMETER.fullmatch(name):
            raise Refusal(f'"{name}" is no name of a parameter. For ?condition=a, give condition.')
        variables.clean_variable_name(name, Place("The link"))
    check_distinct(names)
    return names


def check_distinct(names: Iterable[str]) -> None:
    seen = set()
    for name in names:
        if (key := variables.variable_key(name)) in seen:
            raise Refusal(f'Two variables are called "{name}". Rename one.')
        seen.add(key)


def values_in_link(names: Iterable[str], query: Mapping[str, object]) -> dict[str, str]:
    """The named parameters' values. One that can't be kept is dropped, and turns nobody away."""
    given, found = {name.casefold(): str(query[name]) for name in query}, {}
    for name in names:
        with suppress(Refusal):
            value = variables.clean_value(given.get(name.casefold(), ""), name, Place(""))
            if value and not value.startswith("{{"):  # A placeholder that nobody filled in.
                found[name] = value
    return found


def _question(line: str, place: Place) -> Question:
    name, *rest = NAME_END.split(line, maxsplit=1)
    text, answers = "".join(rest).strip(), TEXT
    if text.endswith("]") and "[" in text:
        text, _, answers = (part.strip() for part in text[:-1].rpartition("["))
    if not text or len(text) > MAX_QUESTION_LENGTH or text.count("[") != text.count("]"):
        raise place.refusal(
            f"Give a name, a colon and a question of up to {MAX_QUESTION_LENGTH} characters, as in "
            f'"{EXAMPLE}".'
        )
    name = variables.clean_variable_name(name, place)
    if answers.casefold() in (NUMBER, TEXT):
        return Question(name, text, answers.casefold(), [])
    options = list(filter(None, map(str.strip, answers.split("|"))))
    if not 1 < len(options) == len(set(map(variables.value_key, options))) <= MAX_OPTIONS:
        raise place.refusal(
            f"Give 2 to {MAX_OPTIONS} different options with | between them, or else [number]."
        )
    for option in options:
        variables.clean_value(option, name, place)
    return Question(name, text, CHOICE, options)
