"""Naming the sequences to score as their files do, so that each row can be matched to a person.

Reading numbers the sequences that have no id, and those numbers would pass for a file's own.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import PurePath

from acquisition.corpus.identity import LONG_PART
from acquisition.corpus.ids import NUMBERED, is_unique_id
from acquisition.corpus.records import Origin, SequenceRecord
from loomcore.messages.wording import applicable, counted


def named_by_files(records: Sequence[SequenceRecord]) -> list[SequenceRecord]:
    """A record that was made by hand, or renamed since it was read, keeps its id."""
    by_file = defaultdict[str, dict[int, Origin]](dict)
    for number, one in enumerate(records):
        if one.origins and one.origins[0].read_as == one.id:
            by_file[one.origins[0].file][number] = one.origins[0]
    names = {file: dict(_names_in(origins)) for file, origins in by_file.items()}
    ids = {number: name for some in names.values() for number, name in some.items()}
    if len(set(ids.values())) < len(ids):
        short = _short_names(list(names))
        ids = {n: f"{short[file]}:{x}" for file, some in names.items() for n, x in some.items()}
    return [replace(one, id=ids.get(number, one.id)) for number, one in enumerate(records)]


def origin_columns(records: Sequence[SequenceRecord]) -> dict[str, list[str]]:
    """The columns that lead back to the files, where `sequence` alone doesn't."""
    files = [[origin.file for origin in one.origins] for one in records]
    ids = [_file_ids(one) for one in records]
    columns = {}
    if len({name for some in files for name in some}) > 1:
        columns["file"] = files
    if any(some not in ([], [one.id]) for one, some in zip(records, ids, strict=True)):
        columns["id_in_file"] = ids
    return {title: list(map("; ".join, cells)) for title, cells in columns.items()}


def naming_notes(records: Sequence[SequenceRecord]) -> list[str]:
    read = [(one, one.origins[0]) for one in records if one.origins]
    placed = [one for one, origin in read if one.id.rpartition(":")[2] == origin.spot]
    unnamed = sum(not _file_ids(one) for one in placed)
    prefixed = [
        x for x, y in read if any(x.id.endswith(f":{id}") for id in (y.spot, *_file_ids(x)))
    ]
    repeated = sum(len(one.origins) > 1 for one in records)
    return applicable(
        {
            f"No id was found for {counted(unnamed, 'sequence')}, so `sequence` says where each "
            'stands in its file. If a column holds ids, give it the role "response".': unnamed,
            f"The ids of {counted(len(placed) - unnamed, 'sequence')} are a platform's or not "
            "distinct. They are in `id_in_file`, and `sequence` says where each stands in its "
            "file.": len(placed) - unnamed,
            "The files share ids, so each `sequence` starts with its file's name.": prefixed,
            f"Several files hold the same {counted(repeated, 'sequence')}. Each has one row, and "
            "`file` lists its files.": repeated,
        }
    )


def _names_in(origins: dict[int, Origin]) -> Iterator[tuple[int, str]]:
    """One file's sequences take its first column of ids that can name them, or else their spots."""
    columns = zip(*(origin.ids for origin in origins.values()), strict=False)
    ids = next(filter(_can_name, columns), [""] * len(origins))
    for (number, origin), id in zip(origins.items(), ids, strict=True):
        yield number, origin.sequence or id or origin.spot


def _can_name(column: Sequence[str]) -> bool:
    ids = list(filter(None, column))
    return 0 < len(ids) == len(set(ids)) and not any(map(_is_a_platforms, ids))


def _is_a_platforms(id: str) -> bool:
    return is_unique_id(id) or any(not NUMBERED.fullmatch(x) for x in LONG_PART.findall(id))


def _short_names(files: list[str]) -> dict[str, str]:
    stems = [PurePath(file).stem for file in files]
    return dict(zip(files, stems if len(set(stems)) == len(files) else files, strict=True))


def _file_ids(record: SequenceRecord) -> list[str]:
    ids = (id for origin in record.origins for id in (origin.sequence, *origin.ids))
    return list(dict.fromkeys(filter(None, ids)))
