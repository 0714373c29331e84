"""Folds of scenarios: each is held out in turn, and the rest train."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from acquisition.corpus.cleaning import free_slug, name_key
from loomcore.files.objects import read_json
from loomcore.files.sources import read_source
from loomcore.messages.refusal import Place, unknown
from prediction.formats.step_lists import Examples


class Fold(NamedTuple):
    name: str
    training: Examples
    held_out: Examples

    @property
    def folder_name(self) -> str:
        return free_slug(f"fold {self.name}")


def read_folds(path: Path, examples: Examples, wanted: Sequence[str] = ()) -> list[Fold]:
    """Read the `wanted` folds, or else all, from a JSON object of scenario names by fold."""
    place = Place(str(path))
    listed = read_json(read_source(path))
    if not (listed and isinstance(listed, dict) and all(map(_is_names, listed.values()))):
        raise place.refusal('Give each fold its scenarios, as in {"1": ["baking a cake"]}.')
    if strange := next((name for name in wanted if name not in listed), None):
        raise unknown("fold", strange, listed)
    return [_fold(name, listed[name], examples, place) for name in dict.fromkeys(wanted or listed)]


def _is_names(value: object) -> bool:
    return isinstance(value, list) and bool(value) and all(isinstance(x, str) for x in value)


def _fold(name: str, scenarios: list[str], examples: Examples, place: Place) -> Fold:
    known = {name_key(scenario): scenario for scenario in examples}
    for scenario in scenarios:
        if len(examples.get(known.get(name_key(scenario), ""), ())) < 2:
            message = f'Fold {name} names "{scenario}", of which there are not two sequences.'
            raise place.refusal(f"{message} Check its spelling, and the files of sequences.")
    held_out = {(found := known[name_key(x)]): examples[found] for x in scenarios}
    training = {scenario: some for scenario, some in examples.items() if scenario not in held_out}
    if len(training) < 2:
        raise place.refusal(f"Fold {name} leaves fewer than two scenarios to train on.")
    return Fold(name, training, held_out)
