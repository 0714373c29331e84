"""Reading and writing DeScript's XML and its link files (Wanzare et al. 2016)."""

import re
from collections.abc import Iterable, Mapping
from pathlib import Path, PurePath
from typing import NamedTuple, TextIO

from lxml import etree

from acquisition.corpus.cleaning import clean_name, clean_step, parse_position
from acquisition.corpus.contents import FileContent, SequenceDraft
from acquisition.corpus.records import LabelRecord, LinkRecord, SequenceRecord, StepKey, StepRecord
from loomcore.files.markup import Element, attribute, parse_xml, place_of
from loomcore.files.sources import Source
from loomcore.files.tables import Table, write_table
from loomcore.messages.refusal import Place

PILOT_SOURCE, SECOND_SOURCE = "1", "2"
NO_SOURCE = "0"
"""The source of an id that isn't of the form `<source>-<id>`, so that it comes back unchanged."""
MISSPELLINGS = {
    "fyling in an airplane": "flying in an airplane",
    "washing ones hair": "washing one's hair",
}
RELEASE_FILE_NAME = re.compile(r"(.+)\.(?:pilot|new)\.xml", re.IGNORECASE)
PILOT_HEADER = (
    "Scenario,WorkerId,lhs_script,rhs_script,lhs_item,"
    "rhs_item,before_item,after_item,noLinkingPossible,goldenStandard"
)
# The last two are ours. In DeScript, every link in this file is between second-phase sequences.
LATER_HEADER = (
    "Scenario,workerId,lhs_script,rhs_script,lhs_item,"
    "result,goldStandard,outlier/stable,lhs_source,rhs_source"
)
LINK_COLUMNS = ("workerid", "lhs_script", "lhs_item", "rhs_script")
SOURCE_COLUMNS = ("lhs_source", "rhs_source")
PILOT_ANSWER_COLUMNS = ("rhs_item", "before_item", "after_item")
RESULT = re.compile(r"(\d+)|before_\d+|(?:after|between)_(\d+)(?:_\d+)?|(noLinkingPossible)")

Answer = tuple[int | None, int | None]
"""The matching position, and the position that the step would follow."""
PlacedLink = tuple[LinkRecord, SequenceRecord]
"""A link, and the sequence that it leads into."""


class SetItem(NamedTuple):
    sequence: str
    position: int
    steps_in_sequence: int
    text: str
    marks: tuple[tuple[str, str], ...] = ()
    """Further attributes, which DeScript's own files lack."""


def read_descript(source: Source, default_scenario: str | None) -> FileContent:
    root = parse_xml(source)
    if root.tag != "scripts":
        message = f"DeScript files start with <scripts>, not <{root.tag}>. Leave this file out."
        raise place_of(source, root).refusal(message)
    if root.get("origin") == "induced":
        return FileContent(source.name, notes=["Left out, as induced sets are not a reference."])
    scenario = _scenario(source, root, default_scenario)
    # The release holds stray copies of its two misspelt pilot files, marked as second phase.
    is_pilot = "scenario" not in root.attrib and _name_in_release(source) in MISSPELLINGS
    sequences = _read_sequences(source, root, scenario, PILOT_SOURCE if is_pilot else None)
    labels = [x for label in root.iter("label") for x in _read_set(source, label, scenario)]
    if not sequences and not labels:
        message = "There is no <script> or <label> with an <item>. Check that it was saved whole."
        raise place_of(source, root).refusal(message)
    return FileContent(source.name, sequences, labels=labels)


def read_descript_links(table: Table) -> FileContent:
    """Read one of DeScript's link files. Its gold column is never read."""
    is_pilot = "result" not in table.columns
    answer_columns = PILOT_ANSWER_COLUMNS if is_pilot else ("result",)
    table.require(*LINK_COLUMNS, *answer_columns)
    source = PILOT_SOURCE if is_pilot else SECOND_SOURCE
    read_answer = _read_pilot_answer if is_pilot else _read_result
    links = []
    # The scenario is the first column, which one file heads with a scenario's name.
    columns = table.columns[0], *LINK_COLUMNS, *SOURCE_COLUMNS, *answer_columns
    for place, cells in table.rows(*columns):
        scenario, contributor, sequence, position, other, own_source, other_source, *answer = cells
        scenario = clean_name(scenario.removesuffix(".csv.xml"), "scenario", place)
        links.append(
            LinkRecord(
                scenario if own_source else MISSPELLINGS.get(scenario, scenario),
                clean_name(contributor, "worker id", place),
                StepKey(join_id(own_source or source, sequence), parse_position(position, place)),
                join_id(other_source or source, other),
                *read_answer(answer, place),
            )
        )
    return FileContent(table.file, links=links)


def split_id(sequence_id: str) -> tuple[str, str]:
    """A sequence's source and id, in DeScript's terms."""
    match = re.fullmatch(r"([1-9][0-9]*)-(\S+)", sequence_id)
    return (match[1], match[2]) if match else (NO_SOURCE, sequence_id)


def join_id(source: str, number: str) -> str:
    return number if source == NO_SOURCE else f"{source}-{number}"


def write_sequences(path: Path, scenario: str, sequences: Iterable[SequenceRecord]) -> None:
    _write_xml(path, map(_script, sequences), scenario=scenario)


def write_paraphrase_sets(
    path: Path, scenario: str, sets: Mapping[str, list[SetItem]], origin: str, **provenance: str
) -> None:
    labels = (_label(*one) for one in sets.items())
    _write_xml(path, labels, scenario=scenario, origin=origin, **provenance)


def write_pilot_links(file: TextIO, links: Iterable[PlacedLink]) -> None:
    rows = ([*_link_cells(link), *_pilot_answer(link, other), ""] for link, other in links)
    write_table(file, PILOT_HEADER.split(","), rows)


def write_later_links(file: TextIO, links: Iterable[PlacedLink]) -> None:
    rows = (
        [*_link_cells(link), _result(link, other), "", ""]
        + [split_id(name)[0] for name in (link.step.sequence, other.id)]
        for link, other in links
    )
    write_table(file, LATER_HEADER.split(","), rows)


def _name_in_release(source: Source) -> str:
    match = RELEASE_FILE_NAME.fullmatch(PurePath(source.name).name)
    return match[1] if match else ""


def _scenario(source: Source, root: Element, default: str | None) -> str:
    in_release = _name_in_release(source)
    named = root.get("scenario") or MISSPELLINGS.get(in_release, in_release)
    return clean_name(named or default or PurePath(source.name).stem, "scenario", source.place())


def _read_sequences(
    source: Source, root: Element, scenario: str, phase: str | None
) -> list[SequenceRecord]:
    drafts: dict[str, SequenceDraft] = {}
    for script in root.iter("script"):
        sequence_id = _sequence_id(source, script, "id", phase)
        if sequence_id in drafts:
            message = f'Two sequences have the id "{sequence_id}". Give each its own.'
            raise place_of(source, script).refusal(message)
        draft = drafts[sequence_id] = SequenceDraft(scenario, sequence_id, sequence_id)
        draft.is_verbatim = True
        for item in script.iter("item"):
            place = place_of(source, item)
            position = parse_position(attribute(source, item, "slot"), place)
            if text := clean_step(attribute(source, item, "original"), place):
                draft.add(StepRecord(position, text), place)
    return [draft.finish() for draft in drafts.values() if draft.steps]


def _read_set(source: Source, label: Element, scenario: str) -> Iterable[LabelRecord]:
    event = clean_name(attribute(source, label, "event"), "event", place_of(source, label))
    # Items are found by id and slot. Their text differs from the step's in nine cases.
    for item in label.iter("item"):
        position = parse_position(attribute(source, item, "slot"), place_of(source, item))
        step = StepKey(_sequence_id(source, item, "script"), position)
        yield LabelRecord(scenario, step, event, item.get("original", ""))


def _sequence_id(source: Source, element: Element, name: str, phase: str | None = None) -> str:
    phase = phase or element.get("source", NO_SOURCE)
    joined = join_id(phase, attribute(source, element, name))
    return clean_name(joined, "sequence id", place_of(source, element))


def _read_pilot_answer(cells: list[str], place: Place) -> Answer:
    match, goes_before, goes_after = cells
    if match:
        return parse_position(match, place), None
    if goes_after:
        return None, parse_position(goes_after, place)
    return None, 0 if goes_before else None


def _read_result(cells: list[str], place: Place) -> Answer:
    (result,) = cells
    if not (found := RESULT.fullmatch(result)):
        raise place.refusal(
            f'The result "{result[:40]}" is unknown. Write a position, before_1, between_1_2, '
            "after_9 or noLinkingPossible."
        )
    match, goes_after, nowhere = found.groups()
    if match:
        return parse_position(match, place), None
    return None, None if nowhere else parse_position(goes_after or "0", place)


def _write_xml(path: Path, elements: Iterable[Element], **attributes: str) -> None:
    with path.open("wb") as file, etree.xmlfile(file, encoding="utf-8") as xml:
        xml.write_declaration()
        with xml.element("scripts", attributes):
            xml.write("\n")
            for element in elements:
                xml.write(element, pretty_print=True)


def _script(sequence: SequenceRecord) -> Element:
    source, number = split_id(sequence.id)
    script = etree.Element("script", id=number, source=source)
    for step in sequence.steps:
        etree.SubElement(script, "item", slot=str(step.position), original=step.text)
    return script


def _label(event: str, items: list[SetItem]) -> Element:
    label = etree.Element("label", type="PARAPHRASE", event=event)
    for item in items:
        source, number = split_id(item.sequence)
        slots = {"slot": str(item.position), "total_slots": str(item.steps_in_sequence)}
        attributes = {"source": source, "script": number, **slots, "original": item.text}
        etree.SubElement(label, "item", attributes | dict(item.marks))
    return label


def _link_cells(link: LinkRecord) -> list[object]:
    scripts = (split_id(name)[1] for name in (link.step.sequence, link.other_sequence))
    return [f"{link.scenario}.csv.xml", link.contributor, *scripts, link.step.position]


def _next_position(link: LinkRecord, other: SequenceRecord) -> int | None:
    later = (step.position for step in other.steps if step.position > (link.after_position or 0))
    return next(later, None)


def _pilot_answer(link: LinkRecord, other: SequenceRecord) -> list[object]:
    if link.after_position is not None:
        return [None, _next_position(link, other), link.after_position or None, "f"]
    return [link.other_position, None, None, "t" if link.other_position is None else "f"]


def _result(link: LinkRecord, other: SequenceRecord) -> object:
    after, before = link.after_position, _next_position(link, other)
    if after is None:
        return "noLinkingPossible" if link.other_position is None else link.other_position
    if after == 0:
        return f"before_{before or 1}"
    return f"between_{after}_{before}" if before else f"after_{after}"
