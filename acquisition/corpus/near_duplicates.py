"""Recognising an answer whose steps were once read differently, as by an earlier version."""

from collections import defaultdict
from collections.abc import Iterable, Sequence

from acquisition.corpus.identity import HIDDEN_ID, Admission, Identity, as_hidden, text_digest
from acquisition.corpus.ids import is_harmless
from acquisition.corpus.lists import bare_steps
from acquisition.corpus.records import SequenceRecord

MOST_OPENING_LINES, MOST_CLOSING_LINES = 2, 1
FEWEST_STEPS = 2
MOST_NAMESAKES = 20
"""This keeps the work linear where one id, such as "anonymous", stands in every row."""


def marks_of_stored(source_id: str, texts: Iterable[str]) -> set[str]:
    """Digests of a stored sequence's id and sorted steps, with and without its outer lines."""
    steps = bare_steps(texts)
    parts = (
        steps[start : len(steps) - end]
        for start in range(MOST_OPENING_LINES + 1)
        for end in range(MOST_CLOSING_LINES + 1)
    )
    readings = [steps, *(part for part in parts if len(part) >= FEWEST_STEPS)]
    return {_mark(as_hidden(source_id), part) for part in readings}


def marks_of_read(record: SequenceRecord) -> set[str]:
    """Digests of a file's sequence. If it is a stored answer, one is in `marks_of_stored`."""
    steps = bare_steps(step.text for step in record.steps)
    return {_mark(as_hidden(name), steps) for name in ("", *_ids_in_file(record))}


def namesakes(
    new: list[Admission], known: list[Identity], admissions: list[Admission]
) -> list[tuple[Admission, Identity]]:
    """Pair new sequences with the stored ones that have their id and aren't in the file."""
    if not (new and known):
        return []
    in_file = {one.identity.id for one in admissions}
    by_id = defaultdict(list)
    for one in (one for one in known if one.id not in in_file):
        # Without an id, only its place in the file or its very steps tell which answer it is.
        for name in [as_hidden(one.source_id)] if one.source_id else [one.id, one.digest]:
            by_id[name].append(one)
    return [
        (one, stored)
        for one in new
        for name in _names(one)
        for stored in by_id.get(name, [])[-MOST_NAMESAKES:]
    ]


def is_same_answer(record: SequenceRecord, source_id: str, texts: Sequence[str]) -> bool:
    """Whether a stored namesake is the same answer. With a long id, fewer steps need to agree."""
    if not marks_of_read(record).isdisjoint(marks_of_stored(source_id, texts)):
        return True
    stored, read = set(bare_steps(texts)), set(bare_steps(step.text for step in record.steps))
    return has_long_id(record, source_id) and 2 * len(stored & read) > max(len(stored), len(read))


def has_long_id(record: SequenceRecord, source_id: str) -> bool:
    return as_hidden(source_id) in map(as_hidden, long_ids(record))


def long_ids(record: SequenceRecord) -> list[str]:
    """The record's ids that are more than a count, which every file would start anew."""
    given = (name for name in _ids_in_file(record) if not HIDDEN_ID.fullmatch(name))
    return [name for name in given if not is_harmless(name, record.scenario)]


def _ids_in_file(record: SequenceRecord) -> list[str]:
    """The sequence's source id, and then the other ids by which another export may call it."""
    return [name for name in dict.fromkeys([record.source_id, *record.writer_ids]) if name]


def _names(new: Admission) -> list[str]:
    names = [new.record.id, *map(as_hidden, _ids_in_file(new.record))]
    # An earlier version may have missed the column of a platform's ids.
    return [*dict.fromkeys(names), *[new.identity.digest] * bool(new.record.writer_ids)]


def _mark(hidden_id: str, steps: list[str]) -> str:
    return "steps:" + text_digest("\n".join([hidden_id, *sorted(steps)]))
