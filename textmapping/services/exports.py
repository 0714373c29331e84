"""Writing the stored stories to a folder. No export needs the parser.

None among the scenarios stands for the stories that have none. A format with nothing to hold
writes no file.
"""

import json
import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from importlib.resources import files
from itertools import chain
from pathlib import Path
from typing import Any

from acquisition.corpus.cleaning import free_slug
from acquisition.models import Scenario
from loomcore.files.tables import write_table
from loomcore.files.writing import write_file, writing_text
from textmapping.corrections.edits import ACCEPT
from textmapping.corrections.mention_types import MentionTypes
from textmapping.corrections.statements import Labelled, Statement, apply_statements, span_of
from textmapping.entailment.evidence import Entailment
from textmapping.formats.conllu import conllu_lines
from textmapping.formats.entailment_table import HEADER, entailment_rows
from textmapping.formats.inscript import FULL_NAMES, PREFIXES, InScriptFile
from textmapping.formats.inscript_writing import corrected_inscript, parse_as_inscript
from textmapping.formats.mentions_jsonl import mentions_json
from textmapping.services.stories import StoredStory, load_stories
from textmapping.stories.mentions import LAYERS, MappedStory

Scenarios = Sequence[Scenario | None]
Loader = Callable[[Scenario | None], Iterator[StoredStory]]
DTD = "InScript.dtd"
NO_SCENARIO = "_unassigned"
MAX_STEM_BYTES = 200
PLAIN_NAME = re.compile(r"\w[\w .-]*")


def inscript(scenarios: Scenarios, folder: Path, load: Loader = load_stories) -> Iterator[Path]:
    any_story = False
    for scenario, name in zip(scenarios, _folder_names(scenarios), strict=True):
        stems: set[str] = set()
        uses, types = Counter[str](), MentionTypes()
        for stored in load(scenario):
            file = inscript_file(stored)
            uses.update(label.name for label in (*file.story.events, *file.story.participants))
            types = stored.types if stored.types.script else types
            path = folder / "corpus" / name / f"{_free_stem(stored.row.key, stems)}.xml"
            yield write_file(path, file.xml())
        if scenario and stems:
            template = json.dumps(_template(scenario, types, uses), indent=1, ensure_ascii=False)
            yield write_file(folder / "templates" / f"{name}.json", f"{template}\n".encode())
        any_story |= bool(stems)
    if any_story:
        yield write_file(folder / "corpus" / DTD, (files("textmapping.formats") / DTD).read_bytes())


def conllu(scenarios: Scenarios, folder: Path, load: Loader = load_stories) -> Iterator[Path]:
    for scenario in scenarios:
        stories = load(scenario)
        lines = (x for one in stories for x in conllu_lines(one.words, one.mapped, one.types.names))
        yield from _write_lines(folder / f"{_slug(scenario)}.conllu", lines)


def mentions(scenarios: Scenarios, folder: Path, load: Loader = load_stories) -> Iterator[Path]:
    lines = (json.dumps(story_json(stored)) + "\n" for stored in _stories(scenarios, load))
    yield from _write_lines(folder / "mentions.jsonl", lines)


def entailment(scenarios: Scenarios, folder: Path, load: Loader = load_stories) -> Iterator[Path]:
    stories = _stories(scenarios, load)
    rows = (row for x in stories for row in entailment_rows(x.mapped, x.types.labels["events"]))
    if first := next(rows, None):
        with writing_text(path := folder / "entailment.csv") as file:
            write_table(file, HEADER, chain([first], rows))
        yield path


def story_json(stored: StoredStory) -> dict[str, Any]:
    """Gives a line of the mentions file, in which each mention also has its type's label."""
    fields = mentions_json(stored.mapped)
    for layer in LAYERS:
        for mention in fields[layer]:
            mention["label"] = stored.types.labels[layer].get(mention["type"], mention["type"])
            if given := mention.get("entailment"):
                # PostgreSQL reorders keys.
                mention["entailment"] = Entailment.from_json(given).to_json()
    return fields


def inscript_file(stored: StoredStory) -> InScriptFile:
    names, reference = stored.types.names, stored.reference
    if reference is None:
        return parse_as_inscript(stored.words, stored.mapped, names)
    if not reference.has_labels:
        return corrected_inscript(reference, stored.mapped, names)
    given = reference.mentions()
    if not (statements := list(_corrections(stored, given))):
        return reference
    return corrected_inscript(reference, apply_statements(given, statements), names)


def _corrections(stored: StoredStory, given: MappedStory) -> Iterator[Statement]:
    """Accepting the event that a reference's label was linked to doesn't correct that label."""
    settled = {(x, span_of(one)) for x in LAYERS for one in given.mentions(x) if one.confirmed}
    batches = [(True, stored.statements_of([], stored.mapping.crowd))]
    batches += [(x.action == ACCEPT, stored.statements_of([x])) for x in stored.history.in_force]
    for is_assent, statements in batches:
        for one in statements:
            if not (is_assent and isinstance(one, Labelled) and (one.layer, one.span) in settled):
                yield one


def _template(scenario: Scenario, types: MentionTypes, uses: Counter[str]) -> dict[str, object]:
    """Lists the script's types, then those that only imported labels have."""
    template: dict[str, object] = {"scenario": scenario.name}
    for layer, prefix in PREFIXES.items():
        own = {prefix + name: id for id, name in types.names[layer].items()}
        names = [*own, *sorted(x for x in uses if x.startswith(prefix) and x not in own)]
        template[layer] = [
            {
                "name": name,
                "id": own.get(name),
                "label": types.labels[layer].get(own.get(name, "")),
                "mentions": uses[name],
            }
            for name in names
        ]
    return template


def _folder_names(scenarios: Scenarios) -> list[str]:
    """Names each scenario as InScript does, where it can, and otherwise by its slug."""
    slugs = set(map(_slug, scenarios))
    short = {full: name for name, full in FULL_NAMES.items() if name not in slugs}
    return [short.get(one.name_key if one else "", _slug(one)) for one in scenarios]


def _free_stem(key: str, taken: set[str]) -> str:
    """Picks a file name. Not every id can be one, and some file systems ignore letter case."""
    is_fit = PLAIN_NAME.fullmatch(key) and len(key.encode()) <= MAX_STEM_BYTES
    stem = key if is_fit and key.casefold() not in taken else free_slug(f"story {key}", taken)
    taken.add(stem.casefold())
    return stem


def _slug(scenario: Scenario | None) -> str:
    return scenario.slug if scenario else NO_SCENARIO


def _stories(scenarios: Scenarios, load: Loader) -> Iterator[StoredStory]:
    return chain.from_iterable(map(load, scenarios))


def _write_lines(path: Path, lines: Iterable[str]) -> Iterator[Path]:
    if first := next(rest := iter(lines), None):
        with writing_text(path) as file:
            file.writelines(chain([first], rest))
        yield path
