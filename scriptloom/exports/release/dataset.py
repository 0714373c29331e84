"""The JSON Lines files that Hugging Face `datasets` loads, with their seeded splits."""

import hashlib
import json
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Mapping
from contextlib import ExitStack
from pathlib import Path
from typing import Any, NamedTuple, TextIO

from django.db.models import QuerySet

from acquisition.corpus.records import StepKey
from acquisition.corpus.variables import variable_key
from acquisition.models import Scenario
from alignment.script.structure import Script
from loomcore.files.writing import writing_text
from scriptloom.exports.release.numbers import Ids, NumberedSelection
from textmapping.services.stories import included_stories
from textmapping.stories.mentions import EventMention, Mention

SPLITS = ("train", "validation", "test")
HELD_OUT_SHARE = 0.1
MIN_ITEMS_TO_SPLIT = 3

Row = dict[str, Any]

# Stated, because a small split in which a field is always empty would get other types.
MENTION = {
    "start": "int32",
    "end": "int32",
    "type": "string",
    "class": "string",
    "confirmed": "bool",
}
STEP = {
    "position": "int32",
    "text": "string",
    "event": "string",
    "label": "string",
    "scene": "string",
    "reference_event": "string",
}
FEATURES: dict[str, Row] = {
    "sequences": {
        "scenario": "string",
        "sequence": "string",
        "contributor": "string",
        "track": "string",
        "steps": STEP,
    },
    "stories": {
        **dict.fromkeys(["id", "scenario", "contributor", "text"], "string"),
        "events": MENTION | dict.fromkeys(["model", "entailment", "entailment_model"], "string"),
        "participants": MENTION | {"chain": "int32"},
    },
}


class Dataset(NamedTuple):
    name: str
    sizes: Counter[str]
    """The number of rows in each split."""
    variables: Collection[str]

    @property
    def config(self) -> Row:
        files = [{"split": x, "path": _path(self.name, x)} for x in SPLITS if self.sizes[x]]
        return {"config_name": self.name, "data_files": files}

    @property
    def info(self) -> Row:
        features = _features(FEATURES[self.name])
        if values := _features(dict.fromkeys(self.variables, "string")):
            features.append({"name": "variables", "struct": values})
        return {"config_name": self.name, "features": features}


def write_datasets(selection: NumberedSelection, seed: int, folder: Path) -> list[Dataset]:
    """Write the sequences and stories. Each scenario is split by itself, so all splits hold it."""
    sequences = (x for one in selection.scenarios for x in _sequences(one, selection, seed))
    stories = (x for one in selection.scenarios for x in _stories(one, selection, seed))
    datasets = [
        Dataset(name, _write(name, rows, folder), selection.variables)
        for name, rows in (("sequences", sequences), ("stories", stories))
    ]
    return [dataset for dataset in datasets if dataset.sizes]


def assign_splits(ids: Iterable[str], seed: str) -> dict[str, str]:
    """Give validation and test a tenth of the ids each, at least one, whatever their order."""
    shuffled = sorted(ids, key=lambda name: hashlib.sha256(f"{seed}\n{name}".encode()).digest())
    size = len(shuffled)
    held_out = max(round(size * HELD_OUT_SHARE), 1) if size >= MIN_ITEMS_TO_SPLIT else 0
    names = ["test"] * held_out + ["validation"] * held_out + ["train"] * (size - 2 * held_out)
    return dict(zip(shuffled, names, strict=True))


def _path(name: str, split: str) -> str:
    return f"data/{name}/{split}.jsonl"


def _features(fields: Row) -> list[Row]:
    return [
        {"name": name} | ({"list": _features(kind)} if isinstance(kind, dict) else {"dtype": kind})
        for name, kind in fields.items()
    ]


def _write(name: str, rows: Iterable[tuple[str, Row]], folder: Path) -> Counter[str]:
    sizes: Counter[str] = Counter()
    files: dict[str, TextIO] = {}
    with ExitStack() as stack:
        for split, row in rows:
            if split not in files:
                files[split] = stack.enter_context(writing_text(folder / _path(name, split)))
            files[split].write(json.dumps(row, ensure_ascii=False) + "\n")
            sizes[split] += 1
    return sizes


def _sequences(
    scenario: Scenario, selection: NumberedSelection, seed: int
) -> Iterator[tuple[str, Row]]:
    included = scenario.sequences.filter(included=True)
    authors = _authors(included, selection.sequence_ids(scenario))
    splits = assign_splits(authors, f"{seed} {scenario.name}")
    script = selection.script_of(scenario) or Script(scenario.name, (), ())
    events = {key: event.id for event in script.events for key in event.keys}
    labels: dict[str | None, str] = {event.id: event.label for event in script.events}
    variables = selection.variables_of(scenario)
    tracks = {id: track.id for track in script.tracks for id in track.sequences}
    scenes: dict[str | None, str] = {id: one.id for one in script.scenes for id in one.events}
    for one in selection.sequences_of(scenario):
        steps = [
            {
                "position": step.position,
                "text": step.text,
                "event": (event := events.get(StepKey(one.id, step.position))),
                "label": labels.get(event),
                "scene": scenes.get(event),
                "reference_event": step.event or None,
            }
            for step in one.steps
        ]
        row = {"scenario": one.scenario, "sequence": one.id, "contributor": authors[one.id]}
        row |= _variables(selection, variables.get(one.id, {}))
        yield splits[one.id], row | {"track": tracks.get(one.id), "steps": steps}


def _stories(
    scenario: Scenario, selection: NumberedSelection, seed: int
) -> Iterator[tuple[str, Row]]:
    included = included_stories().filter(scenario=scenario)
    authors = _authors(included, selection.story_ids(scenario))
    splits = assign_splits(authors, f"{seed} {scenario.name}")
    variables = selection.story_variables_of(scenario)
    for stored in selection.stories_of(scenario):
        mapped, key = stored.mapped, stored.row.key
        events = list(map(_event, mapped.events))
        participants = [_mention(one) | {"chain": one.chain} for one in mapped.participants]
        row = {
            "id": key,
            "scenario": scenario.name,
            "contributor": authors[key],
            "text": stored.row.text,
        }
        row |= _variables(selection, variables.get(key, {}))
        yield splits[key], row | {"events": events, "participants": participants}


def _variables(selection: NumberedSelection, values: Mapping[str, str]) -> Row:
    """Every row names each of the release's variables, so that all have one type."""
    own = {variable_key(name): value for name, value in values.items()}
    every = {name: own.get(variable_key(name)) for name in selection.variables}
    return {"variables": every} if every else {}


def _authors(rows: QuerySet[Any], ids: Ids) -> dict[str, str | None]:
    found = rows.values_list("key", "assignment__visit__contributor__pseudonym")
    return {ids[key]: pseudonym for key, pseudonym in found}


def _event(one: EventMention) -> Row:
    labels = one.entailment or {}
    entailment = {"entailment": labels.get("clause"), "entailment_model": labels.get("model")}
    return _mention(one) | {"model": one.model} | entailment


def _mention(one: Mention) -> Row:
    return dict(zip(MENTION, (one.start, one.end, one.type, one.kind, one.confirmed), strict=True))
