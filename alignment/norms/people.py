"""Finding what a table or some records say of a script's people: variables, and who is who."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from statistics import median
from typing import TYPE_CHECKING, NamedTuple

from acquisition.corpus.records import SequenceRecord
from acquisition.corpus.variables import Variables, names_in, only, unified, variable_key
from acquisition.corpus.writers import writers_in
from acquisition.formats.reading import ReadOptions, read_corpus
from acquisition.formats.variables_table import read_variables
from acquisition.formats.writers_table import PERSON_IDS, read_writers
from alignment.norms.observations import Observations, in_natural_order
from alignment.script.structure import Script
from loomcore.messages.refusal import Refusal
from loomcore.messages.wording import counted

if TYPE_CHECKING:
    from pandas import DataFrame

MIN_STEPS_OF_ANSWERS = 2


class People(NamedTuple):
    variables: Variables
    writers: Mapping[str, str]
    notes: Sequence[str] = ()


def people_in_table(script: Script, table: "Path | DataFrame", columns: Sequence[str]) -> People:
    """The answers themselves go by their steps, and give only these columns. Others go by id."""
    if _holds_answers(table, script):
        return people_in_records(script, _answers(table, script, columns))
    values = read_variables(table, columns, scenario=script.scenario)
    if columns and not values:
        raise Refusal(f'The column "{columns[0]}" of the variables has no values.')
    if values and script.sequence_ids.isdisjoint(values):
        raise Refusal(
            f'No id of the variables is in the script. They have ids such as "{min(values)}", and '
            f'it has "{min(script.sequence_ids)}". Use its ids, or give the file of answers itself.'
        )
    facts = columns or [name for name in names_in(values) if variable_key(name) not in PERSON_IDS]
    strangers = sorted(values.keys() - script.sequence_ids, key=in_natural_order)
    notes = [
        f'The script lacks {counted(len(strangers), "id")} of the variables, such as "{first}".'
        for first in strangers[:1]
    ]
    return People(only(values, facts), read_writers(table, script.scenario, columns), notes)


def people_in_records(script: Script, records: Sequence[SequenceRecord]) -> People:
    """Ids alone won't do: two files both count from 1, and rows without ids get their number."""
    if not (matched := _by_steps(script, records)):
        raise Refusal(
            "None of the sequences that have the variables is in the script. Give the answers that "
            "it was induced from."
        )
    own = [replace(record, id=id) for id, record in matched.items()]
    return People(unified({one.id: one.variables for one in own}), writers_in(own))


def _answers(
    table: "Path | DataFrame", script: Script, columns: Sequence[str]
) -> list[SequenceRecord]:
    reading = ReadOptions(variables=columns)
    reading.unnamed_scenario = script.scenario
    return read_corpus([table], reading).sequences


def _holds_answers(table: "Path | DataFrame", script: Script) -> bool:
    try:
        lengths = [len(one.steps) for one in _answers(table, script, ())]
    except Refusal:
        return False
    return bool(lengths) and median(lengths) >= MIN_STEPS_OF_ANSWERS


def _by_steps(script: Script, records: Sequence[SequenceRecord]) -> dict[str, SequenceRecord]:
    """Each of the script's ids with its record. Of equal answers, that with the id comes first."""
    seen = Observations(script, {})
    texts = {
        id: tuple(step.text for step, _ in steps)
        for id, steps in zip(seen.sequences, seen.steps, strict=True)
    }
    matched, others = {}, defaultdict(list)
    for record in records:
        written = tuple(step.text for step in record.steps)
        # A script from elsewhere may lack some of a sequence's steps.
        if record.id not in matched and record.id in texts and {*texts[record.id]} <= {*written}:
            matched[record.id] = record
        else:
            others[written].append(record)
    for id in (id for id in texts if id not in matched and others[texts[id]]):
        matched[id] = others[texts[id]].pop(0)
    return matched
