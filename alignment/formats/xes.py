"""A script's sequences as an event log in XES (IEEE 1849), for process mining."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping
from datetime import UTC, datetime, timedelta

from lxml import etree

from acquisition.corpus.cleaning import one_line, printable
from acquisition.corpus.records import is_model_written
from acquisition.corpus.variables import Variables
from alignment.script.advice import advice_in
from alignment.script.structure import Description, Script

UNASSIGNED = "(unassigned)"
START, TICK = datetime(2000, 1, 1, tzinfo=UTC), timedelta(minutes=1)
DESCRIPTION = (
    "A trace is one writer's sequence of steps. The timestamps are made up, a minute apart, and "
    "only keep the written order: they say nothing about durations. A step that holds two events "
    f"stands twice, and one that holds none is the activity {UNASSIGNED}."
)
NAME, TRANSITION, TIME = "concept:name", "lifecycle:transition", "time:timestamp"
TAGS = {bool: "boolean", int: "int", datetime: "date"}

Attributes = Mapping[str, str | int | datetime]


def script_xes(script: Script, variables: Variables | None = None) -> bytes:
    """A trace for each sequence, and an event for each of its steps, named by the event's label."""
    log, variables = _head(script), variables or {}
    activities = _activities(script)
    keys = _keys({name for values in variables.values() for name in values})
    tracks = {id: track.label for track in script.tracks for id in track.sequences}
    for sequence, steps in _traces(script):
        own: dict[str, str | bool] = {NAME: sequence, "model_written": is_model_written(sequence)}
        own |= {"track": tracks[sequence]} if sequence in tracks else {}
        own |= {keys[name]: value for name, value in sorted(variables.get(sequence, {}).items())}
        trace = _describe(etree.SubElement(log, "trace"), own)
        for number, (step, event) in enumerate(steps):
            written = _describe(etree.SubElement(trace, "event"), _event(activities[event], number))
            _describe(written, {"text": step.text, "position": step.position, "event": event})
    return etree.tostring(log, encoding="UTF-8", xml_declaration=True, pretty_print=True)


def _head(script: Script) -> etree._Element:
    """In the schema's order: extensions, globals, classifiers and the log's own attributes."""
    log = etree.Element("log", {"xes.version": "1849.2016", "xes.features": ""})
    for prefix in ("concept", "lifecycle", "time"):
        uri = f"http://www.xes-standard.org/{prefix}.xesext"
        etree.SubElement(log, "extension", name=prefix.title(), prefix=prefix, uri=uri)
    _describe(etree.SubElement(log, "global", scope="trace"), {NAME: ""})
    _describe(etree.SubElement(log, "global", scope="event"), _event(UNASSIGNED, 0))
    etree.SubElement(log, "classifier", name="Activity", keys=NAME)
    about = {NAME: script.scenario, "lifecycle:model": "standard", "description": DESCRIPTION}
    return _describe(log, about | advice_in(script.provenance))


def _event(activity: str, number: int) -> Attributes:
    """pm4py needs a time for each event, and ProM's miners a transition."""
    return {NAME: activity, TRANSITION: "complete", TIME: START + number * TICK}


def _traces(script: Script) -> Iterator[tuple[str, list[tuple[Description, str]]]]:
    """Each sequence's steps, with their events' ids. A step's two are in the script's order."""
    ranks = {event.id: rank for rank, event in enumerate(script.events)}
    traces: dict[str, list[tuple[Description, str]]] = defaultdict(list)
    for step, event in script.placements():
        ids = [event.id, step.also] if event and step.also else [event.id if event else ""]
        traces[step.sequence] += [(step, id) for id in ids]
    for id in sorted(traces, key=lambda id: (len(id), id)):
        yield id, sorted(traces[id], key=lambda one: (one[0].position, ranks.get(one[1], 0)))


def _activities(script: Script) -> dict[str, str]:
    """The names by event id. Tools go by the name, so events that share a label add their ids."""
    labels = {event.id: one_line(event.label) for event in script.events}
    uses = Counter([UNASSIGNED, *labels.values()])
    names = {id: f"{label} ({id})" if uses[label] > 1 else label for id, label in labels.items()}
    return _distinct({"": UNASSIGNED} | names)


def _keys(names: Iterable[str]) -> dict[str, str]:
    """A key must be an XML name, which has no spaces."""

    def key(name: str) -> str:
        return "variable_" + "".join(one if f"a{one}".isidentifier() else "_" for one in name)

    return _distinct({name: key(name) for name in sorted(names)})


def _distinct(names: Mapping[str, str]) -> dict[str, str]:
    owners: dict[str, str] = {}
    for owner, wanted in names.items():
        name = wanted
        while name in owners:
            name += "_"
        owners[name] = owner
    return {owner: name for name, owner in owners.items()}


def _describe(element: etree._Element, attributes: Attributes) -> etree._Element:
    for key, value in attributes.items():
        tag = TAGS.get(type(value), "string")
        etree.SubElement(element, tag, {"key": key, "value": _written(value)})
    return element


def _written(value: str | int | datetime) -> str:
    if isinstance(value, datetime):
        return value.isoformat(timespec="milliseconds")
    return printable(value) if isinstance(value, str) else str(value).lower()
