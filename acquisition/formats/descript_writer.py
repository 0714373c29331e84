"""Writing DeScript's files, an element at a time."""

from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import NamedTuple, TextIO

from lxml import etree

from acquisition.corpus.records import LinkRecord, SequenceRecord
from acquisition.formats.descript import split_id
from loomcore.files.markup import Element
from loomcore.files.tables import write_table

PILOT_HEADER = (
    "Scenario,WorkerId,lhs_script,rhs_script,lhs_item,"
    "rhs_item,before_item,after_item,noLinkingPossible,goldenStandard"
)
# The last two are ours. In DeScript, every link in this file is between second-phase sequences.
LATER_HEADER = (
    "Scenario,workerId,lhs_script,rhs_script,lhs_item,"
    "result,goldStandard,outlier/stable,lhs_source,rhs_source"
)

PlacedLink = tuple[LinkRecord, SequenceRecord]
"""A link, and the sequence that it leads into."""


class SetItem(NamedTuple):
    sequence: str
    position: int
    steps_in_sequence: int
    text: str


def write_sequences(path: Path, scenario: str, sequences: Iterable[SequenceRecord]) -> None:
    _write_xml(path, map(_script, sequences), scenario=scenario)


def write_paraphrase_sets(
    path: Path, scenario: str, sets: Mapping[str, list[SetItem]], origin: str
) -> None:
    _write_xml(path, (_label(*one) for one in sets.items()), scenario=scenario, origin=origin)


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
        etree.SubElement(
            label, "item", {"source": source, "script": number, **slots, "original": item.text}
        )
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
