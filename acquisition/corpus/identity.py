"""Telling new sequences and stories from known ones, which makes imports repeatable."""

import hashlib
import json
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, count
from typing import NamedTuple

from acquisition.corpus.lists import without_numbering
from acquisition.corpus.records import MODEL_WRITTEN, SequenceRecord, StepRecord, is_model_written

HIDDEN = "hidden:"
# A platform's id inside a longer one, as in 5f0a0a0a0a0a0a0a0a0a0ab0_tea.
LONG_PART = re.compile(r"(?:R_)?(?<![^\W_])(?=[A-Za-z]*\d)[A-Za-z\d]{10,}")


class Identity(NamedTuple):
    id: str
    source_id: str
    digest: str


class Admission(NamedTuple):
    record: SequenceRecord
    identity: Identity
    is_new: bool


def text_digest(text: str) -> str:
    return hashlib.blake2b(text.encode(errors="replace"), digest_size=16).hexdigest()


def steps_digest(steps: Iterable[StepRecord]) -> str:
    """Blind to list numbers, which a contributor's answer keeps and an import may drop."""
    content = json.dumps([(step.position, step.text) for step in without_numbering(tuple(steps))])
    return text_digest(content)


def hidden_source_id(platform_id: str) -> str:
    """Recognises a platform's answer in a later export, without keeping the platform's id."""
    return HIDDEN + text_digest(platform_id)


def writer_digest(person_id: str) -> str:
    """Finds a person's work again. It ignores letter case, which e-mail addresses vary in."""
    return hidden_source_id(person_id.strip().casefold())


def writer_digests_in(file_id: str) -> set[str]:
    """The digests of a sequence's or story's id, and of each platform's id that it holds."""
    return set(map(writer_digest, [file_id, *LONG_PART.findall(file_id)]))


def _free_ids(prefix: str, taken: set[str]) -> Iterator[str]:
    return (name for number in count(1) if (name := f"{prefix}{number}") not in taken)


class Register:
    """One scenario's sequences, each known by its source id and its steps together."""

    def __init__(self, known: Iterable[Identity] = ()) -> None:
        self._ids: set[str] = set()
        self._by_source: dict[tuple[str, str], list[Identity]] = defaultdict(list)
        self._by_id: dict[tuple[str, str], Identity] = {}
        for identity in known:
            self._add(identity)

    def admit(self, records: Sequence[SequenceRecord]) -> list[Admission]:
        """Match one file's sequences to known ones, one to one, and give the rest free ids."""
        taken = self._ids | {record.id for record in records}
        free_ids = {mark: _free_ids(mark, taken) for mark in ("", f"{MODEL_WRITTEN}-")}
        matched: set[Identity] = set()
        # Each list is walked once, however many sequences are alike.
        unmatched = {key: iter(found) for key, found in self._by_source.items()}
        admissions = []
        for record in records:
            digest = steps_digest(record.steps)
            same_source = unmatched.get((record.source_id, digest), ())
            candidates = chain(self._same_id(record, digest), same_source)
            known = next((one for one in candidates if one not in matched), None)
            if known:
                matched.add(known)
                admissions.append(Admission(record, known, is_new=False))
            else:
                mark = f"{MODEL_WRITTEN}-" if is_model_written(record.id) else ""
                given_id = next(free_ids[mark]) if record.id in self._ids else record.id
                identity = Identity(given_id, record.source_id, digest)
                admissions.append(Admission(record, identity, is_new=True))
        for admission in admissions:
            if admission.is_new:
                self._add(admission.identity)
        return admissions

    def _same_id(self, record: SequenceRecord, digest: str) -> Iterator[Identity]:
        # Our own exports call a sequence by its id here, which need not be its source id.
        same_id = self._by_id.get((record.id, digest))
        if same_id and not all(x.source_id.startswith(HIDDEN) for x in (same_id, record)):
            yield same_id

    def _add(self, identity: Identity) -> None:
        self._ids.add(identity.id)
        self._by_source[identity.source_id, identity.digest].append(identity)
        self._by_id[identity.id, identity.digest] = identity
