"""Telling which of a scenario's texts one person wrote, by the ids that they share."""

from collections import Counter
from collections.abc import Collection, Iterable, Mapping

from acquisition.corpus.identity import writer_digest
from acquisition.corpus.ids import MOST_IN_A_SCENARIO, is_harmless
from acquisition.corpus.records import SequenceRecord

LARGEST_SHARE = 0.25
"""An id on more of the texts than this, such as "anonymous" or a study's, is no one person's."""
PERSON = "person:"


def writers_in(records: Iterable[SequenceRecord]) -> dict[str, str]:
    """A person's key for each sequence whose file names its writer."""
    return writers_by_ids({record.id: _person_ids(record) for record in records})


def person_marks(record: SequenceRecord) -> set[str]:
    """What to store beside the digests of a writer's ids, if one counts only within its file."""
    has_short_id = any(is_harmless(name, record.scenario) for name in record.writer_ids)
    return {PERSON + digest for digest in _person_ids(record)} if has_short_id else set()


def stored_person_ids(writer_digests: str) -> list[str]:
    return stored_marks(writer_digests) or writer_digests.split()


def stored_marks(writer_digests: str) -> list[str]:
    return [x.removeprefix(PERSON) for x in writer_digests.split() if x.startswith(PERSON)]


def _person_ids(record: SequenceRecord) -> list[str]:
    return [
        writer_digest(record.file_mark * is_harmless(name, record.scenario) + name)
        for name in record.writer_ids
    ]


def writers_by_ids(ids: Mapping[str, Collection[str]]) -> dict[str, str]:
    """A person's key for each text that has an id of its writer. The keys only count people."""
    uses = Counter(name for names in ids.values() for name in set(names))
    most = max(MOST_IN_A_SCENARIO, LARGEST_SHARE * len(ids))
    own = {text: [x for x in names if uses[x] <= most] for text, names in ids.items()}
    same: dict[str, str] = {}

    def leader(name: str) -> str:
        while (above := same.get(name, name)) != name:
            same[name] = same.get(above, above)
            name = same[name]
        return name

    for names in own.values():
        for name in names[1:]:
            same[leader(name)] = leader(names[0])
    numbers: dict[str, str] = {}
    return {
        text: numbers.setdefault(leader(names[0]), f"person-{len(numbers) + 1}")
        for text, names in own.items()
        if names
    }
