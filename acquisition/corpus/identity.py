"""Telling new sequences and stories from known ones, which makes imports repeatable."""

import hashlib
import json
import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace
from itertools import chain
from typing import NamedTuple

from acquisition.corpus.ids import FreshIds, is_harmless, release_ids
from acquisition.corpus.lists import without_numbering
from acquisition.corpus.records import SequenceRecord, StepKey, StepRecord

HIDDEN = "hidden:"
HIDDEN_ID = re.compile(rf"{HIDDEN}[0-9a-f]{{32}}")
# A platform's id inside a longer one, as in 5f0a0a0a0a0a0a0a0a0a0ab0_tea.
LONG_PART = re.compile(r"(?:R_)?(?<![^\W_])(?=[A-Za-z]*\d)[A-Za-z\d]{10,}")


class Identity(NamedTuple):
    """What a project knows a sequence by: its own id, its file's id, and its steps' digest."""

    id: str
    source_id: str
    digest: str


class Admission(NamedTuple):
    """A file's sequence, with the identity that it already had or has just been given."""

    record: SequenceRecord
    identity: Identity
    is_new: bool


def text_digest(text: str) -> str:
    return hashlib.blake2b(text.encode(errors="replace"), digest_size=16).hexdigest()


def steps_digest(steps: Iterable[StepRecord]) -> str:
    """A digest of the steps without list numbers, which an answer keeps and an import may drop."""
    content = json.dumps([(step.position, step.text) for step in without_numbering(tuple(steps))])
    return text_digest(content)


def hidden_source_id(platform_id: str) -> str:
    """A digest that recognises an answer in a later export, without keeping the platform's id."""
    return HIDDEN + text_digest(platform_id)


def writer_digest(person_id: str) -> str:
    """A digest that finds a person's work again, in whatever case their address was typed."""
    return hidden_source_id(person_id.strip().casefold())


def writer_digests_in(file_id: str) -> set[str]:
    """The digests of a sequence's or story's id, and of each platform's id that it holds."""
    return set(map(writer_digest, [file_id, *LONG_PART.findall(file_id)]))


def hidden_contributor_id(name: str) -> str:
    """What a project stores of a link's contributor. Only an e-mail address loses its case."""
    return writer_digest(name) if "@" in name else hidden_source_id(name)


def kept_of(source_id: str, scenario: str) -> tuple[str, set[str]]:
    """What a project stores of a file's id: as a source id, and as digests of its writer."""
    if not source_id or HIDDEN_ID.fullmatch(source_id) or is_harmless(source_id, scenario):
        return source_id, set()
    return hidden_source_id(source_id), writer_digests_in(source_id)


def as_hidden(source_id: str) -> str:
    """The id's digest, or the id itself if it already is one, so that the two compare equal."""
    return source_id if HIDDEN_ID.fullmatch(source_id) else hidden_source_id(source_id)


def are_two(source_id: str, other: str) -> bool:
    """Whether a platform's ids tell the two answers apart, whatever their steps and numbers."""
    return source_id != other and source_id.startswith(HIDDEN) and other.startswith(HIDDEN)


def shown_id(source_id: str, scenario: str) -> str:
    """A sequence's id in its file, if that is short enough to be kept."""
    return source_id if is_harmless(source_id, scenario) else ""


def under_writers_ids(records: Sequence[SequenceRecord]) -> list[SequenceRecord]:
    """Call the sequences by their writers' short ids, where their file gave them only those."""
    records = [replace(one, source_id=_short_writer_id(one) or one.source_id) for one in records]
    wanted = [shown_id(one.source_id, one.scenario) for one in records]
    taken, named = set(wanted), []
    fresh, unused = FreshIds(taken | {one.id for one in records}), set(wanted) - {""}
    for record, name in zip(records, wanted, strict=True):
        if name in unused:
            unused.remove(name)
        else:
            name = fresh.instead_of(record.id) if record.id in taken else record.id
        named.append(replace(record, id=name))
    return named


def _short_writer_id(record: SequenceRecord) -> str:
    if record.source_id and not HIDDEN_ID.fullmatch(record.source_id):
        return ""
    short = (name for name in record.writer_ids if is_harmless(name, record.scenario))
    return min(short, key=lambda name: (as_hidden(name) != record.source_id, name), default="")


class Register:
    """One scenario's sequences, each known by its source id and its steps together."""

    def __init__(self, known: Iterable[Identity] = (), *, by_files_ids: bool = False) -> None:
        """Start from a project's sequences, in the order in which they were added.

        With `by_files_ids`, the project's own numbers count only if the whole file goes by them.
        """
        self._by_files_ids = by_files_ids
        self._ids: dict[str, Identity] = {}
        self._by_source: dict[tuple[str, str], list[Identity]] = defaultdict(list)
        for identity in known:
            self._add(identity)
        self._released = {new: self._ids[old] for old, new in release_ids(self._ids).items()}

    def admit(
        self, records: Sequence[SequenceRecord], may_keep: Callable[[str], bool] = bool
    ) -> list[Admission]:
        """Match one file's sequences to known ones, one to one, and give the rest free ids."""
        fresh = FreshIds(self._ids.keys() | {record.id for record in records})
        digests = [steps_digest(record.steps) for record in records]
        matches = self._matches(records, digests)
        admissions = []
        for record, digest, known in zip(records, digests, matches, strict=True):
            if known:
                admissions.append(Admission(record, known, is_new=False))
            else:
                is_fit = record.id not in self._ids and may_keep(record.id)
                given_id = record.id if is_fit else fresh.instead_of(record.id)
                identity = Identity(given_id, record.source_id, digest)
                admissions.append(Admission(record, identity, is_new=True))
        for admission in admissions:
            if admission.is_new:
                self._add(admission.identity)
        return admissions

    def _matches(
        self, records: Sequence[SequenceRecord], digests: list[str]
    ) -> list[Identity | None]:
        if not self._ids:
            return [None] * len(records)
        # Our own exports and releases call a sequence by an id that need not be its source id.
        exported, released = (
            [_named(ids, *pair) for pair in zip(records, digests, strict=True)]
            for ids in (self._ids, self._released)
        )
        if all(released) and not all(exported):
            return released
        if self._by_files_ids and not all(exported):
            exported = released = [None] * len(records)
        # Each list is walked once, however many sequences are alike.
        unmatched = {key: iter(found) for key, found in self._by_source.items()}
        matched: set[Identity | None] = {None}
        matches = []
        for record, digest, by_id, by_number in zip(
            records, digests, exported, released, strict=True
        ):
            names = record.source_id, *record.writer_ids
            same_source = (unmatched.get((as_hidden(name), digest), ()) for name in names)
            candidates = chain([by_id], chain.from_iterable(same_source), [by_number])
            matches.append(next((one for one in candidates if one not in matched), None))
            matched.add(matches[-1])
        return matches

    def _add(self, identity: Identity) -> None:
        self._ids[identity.id] = identity
        self._by_source[as_hidden(identity.source_id), identity.digest].append(identity)


Numbering = Mapping[str, str]
"""The project's id for each id that the file may use."""


def sequences_meant(
    quoted: Mapping[StepKey, str], stored: Mapping[StepKey, str], numberings: Sequence[Numbering]
) -> dict[str, str]:
    """The project's id of each sequence that a gold set quotes.

    The numbering with the most right quotes wins, and of equals the first.
    A sequence is left out if none of its quotes is right. DeScript itself misquotes a few steps.
    """

    def right_quotes(ids: Numbering) -> list[str]:
        return [
            name
            for (name, position), text in quoted.items()
            if _letters(stored.get(StepKey(ids.get(name, ""), position), "")) == _letters(text)
        ]

    best, names = max(((ids, right_quotes(ids)) for ids in numberings), key=lambda x: len(x[1]))
    return {name: best[name] for name in names if name in best}


def _named(ids: Mapping[str, Identity], record: SequenceRecord, digest: str) -> Identity | None:
    known = ids.get(record.id)
    if not known or known.digest != digest or are_two(known.source_id, record.source_id):
        return None
    return known


def _letters(text: str) -> str:
    return "".join(filter(str.isalnum, text.casefold()))
