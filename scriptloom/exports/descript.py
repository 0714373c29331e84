"""The export in DeScript's folder layout."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from itertools import chain
from pathlib import Path

from acquisition.formats import descript
from acquisition.formats.descript import PlacedLink, SetItem
from acquisition.models import Scenario
from alignment.script.advice import advice_in
from alignment.script.structure import Description, Script
from loomcore.files.writing import replacing, writing_text
from loomcore.language.words import split_words
from scriptloom.exports.selection import Selection

Sets = dict[str, list[SetItem]]


def write(selection: Selection, folder: Path) -> Iterator[Path]:
    for scenario in selection.scenarios:
        yield from _sequence_files(selection, scenario, folder)
        # Induced sets stand apart from the gold ones, so that nobody takes them for gold.
        reference, script = _reference_sets(selection, scenario), selection.script_of(scenario)
        induced, advice = (
            (_script_sets(script), advice_in(script.provenance)) if script else ({}, {})
        )
        for place, origin, sets, provenance in (
            ("gold_paraphrase_sets/first_gold_annotation", "reference", reference, {}),
            ("paraphrase_sets", "induced", induced, advice),
        ):
            if sets:
                with replacing(path := folder / place / f"{_stem(scenario)}.new.xml") as draft:
                    descript.write_paraphrase_sets(draft, scenario.name, sets, origin, **provenance)
                yield path
    yield from _link_files(selection, folder / "alignments")


def _stem(scenario: Scenario) -> str:
    """Name a file for its scenario as DeScript does, or by its slug if the name is unsafe."""
    is_plain = re.fullmatch(r"[^\W_][\w '(),-]{0,50}", scenario.name)
    return scenario.name if is_plain else f"_{scenario.slug}"


def _is_pilot(sequence_id: str) -> bool:
    return descript.split_id(sequence_id)[0] == descript.PILOT_SOURCE


def _sequence_files(selection: Selection, scenario: Scenario, folder: Path) -> Iterator[Path]:
    for is_pilot, pattern in ((True, "pilot_esd/{}.pilot.xml"), (False, "second_esd/{}.new.xml")):
        sequences = (
            one for one in selection.sequences_of(scenario) if _is_pilot(one.id) == is_pilot
        )
        if first := next(sequences, None):
            with replacing(path := folder / "esds" / pattern.format(_stem(scenario))) as draft:
                descript.write_sequences(draft, scenario.name, chain([first], sequences))
            yield path


def _reference_sets(selection: Selection, scenario: Scenario) -> Sets:
    sets: Sets = defaultdict(list)
    if scenario.sequences.filter(steps__reference_event__gt="").exists():
        for one in selection.sequences_of(scenario):
            for step in one.steps:
                if step.event:
                    sets[step.event].append(
                        SetItem(one.id, step.position, len(one.steps), step.text)
                    )
    return sets


def _script_sets(script: Script) -> Sets:
    lengths = Counter(step.sequence for step, _ in script.placements())
    tracks = {id: (("track", one.label),) for one in script.tracks for id in one.sequences}
    scenes = {id: (("scene", one.label),) for one in script.scenes for id in one.events}

    def items(steps: Iterable[Description], event: str = "") -> list[SetItem]:
        scene = scenes.get(event, ())
        return [
            SetItem(*x.key, lengths[x.sequence], x.text, tracks.get(x.sequence, ()) + scene)
            for x in steps
        ]

    sets = {"UnrelEv": items(script.unassigned)}
    for event in script.events:
        name = "_".join(split_words(event.label))
        free_name = name if name and name not in sets else f"{name}-{event.id}"
        sets[free_name] = items(event.descriptions, event.id)
    return {name: found for name, found in sets.items() if found}


def _link_files(selection: Selection, folder: Path) -> Iterator[Path]:
    pilot: list[PlacedLink] = []
    later: list[PlacedLink] = []
    for scenario in selection.scenarios:
        links = selection.links_of(scenario)
        wanted = {link.other_sequence for link in links}
        sequences = selection.sequences_of(scenario) if links else ()
        others = {one.id: one for one in sequences if one.id in wanted}
        for link in links:
            is_pilot = _is_pilot(link.step.sequence) and _is_pilot(link.other_sequence)
            (pilot if is_pilot else later).append((link, others[link.other_sequence]))
    for name, found, write_links in (
        ("linkingResult_pilot.csv", pilot, descript.write_pilot_links),
        ("linkingResult_phase1.csv", later, descript.write_later_links),
    ):
        if found:
            with writing_text(folder / name) as file:
                write_links(file, found)
            yield folder / name
