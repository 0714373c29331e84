"""Adding variables to stored sequences and stories, from a file that is joined by id."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, NamedTuple

from django.db import transaction

from acquisition import models
from acquisition.corpus import import_notes
from acquisition.corpus.cleaning import name_key
from acquisition.corpus.identity import as_hidden, writer_digest
from acquisition.corpus.ids import MOST_IN_A_SCENARIO, is_harmless
from acquisition.corpus.variables import add_values
from acquisition.formats.columns import Columns
from acquisition.formats.report import ImportReport
from acquisition.formats.variable_columns import as_wishes
from acquisition.formats.variables_table import (
    OTHER_IDS,
    SEQUENCE_IDS,
    STORY_IDS,
    VariableRow,
    VariableTable,
    table_in,
)
from acquisition.services.erased_texts import erased_sequences, erased_stories, lock_erasure
from acquisition.services.scenarios import find_scenarios
from acquisition.services.variables import CONTRIBUTOR, TextModel, store_values
from loomcore.messages.refusal import Refusal
from loomcore.messages.wording import counted

if TYPE_CHECKING:
    from acquisition.formats.variables_table import TableSource

ID_TITLES = (*SEQUENCE_IDS, *STORY_IDS, *OTHER_IDS)


@dataclass
class JoinOptions:
    variables: Sequence[str]
    """The columns to keep, as `ReadOptions.variables` names them."""
    id_column: str = ""
    scenario: str | None = None
    shown_ids: bool = False
    """Whether the ids are those that the project shows, and not those of an imported file."""
    encoding: str | None = None
    columns: Columns = field(default_factory=Columns)
    """This gains the file's columns, even if it is then refused."""


class StoredText(NamedTuple):
    model: TextModel
    pk: int
    scenario: str
    """The key of its scenario's name."""


def join_variables(
    source: "TableSource", options: JoinOptions, *, dry_run: bool = False
) -> ImportReport:
    """Give the texts that the file's ids name its values, all or nothing."""
    titles = [*ID_TITLES, *as_wishes(options.variables), options.id_column]
    table = VariableTable(table_in(source, titles, options.encoding))
    options.columns += table.columns
    ids = table.choose_ids(ID_TITLES, options.id_column)
    if not options.variables:
        raise Refusal("Choose the columns to keep as variables.", option="--variable COLUMN")
    rows = list(table.rows(options.variables))
    scenario = find_scenarios([options.scenario])[0] if options.scenario else None
    with transaction.atomic():
        lock_erasure()
        matcher = Matcher(ids.names, scenario, shown_ids=options.shown_ids)
        given, unmatched = matcher.assign(rows)
        if not given:
            raise table.place.refusal(
                f"No row with a value has the id of a sequence, a story or a writer in {ids}. "
                "Choose the column of ids, or say that they are those which the pages show.",
                option="--id COLUMN or --shown-ids",
            )
        noted: Counter[import_notes.ImportNote] = Counter()
        added, notes = 0, []
        for model in (models.Sequence, models.Story):
            if own := {text.pk: values for text, values in given.items() if text.model is model}:
                added += store_values(model, own, noted)
                notes.append(f"Matched {counted(len(own), model.__name__.lower())} by {ids}.")
        transaction.set_rollback(dry_run)
    if unmatched:
        first = f"{'first at ' * (len(unmatched) > 1)}{unmatched[0].place.unit}"
        notes.append(
            f"Left out {counted(len(unmatched), 'row')} whose id no sequence or story has "
            f"({first} {unmatched[0].place.line})."
        )
    notes += [note.about(number) for note, number in (+noted).items()]
    return ImportReport(Counter({"variable value": added}), tuple(notes), is_dry_run=dry_run)


class Matcher:
    """Finds the texts that an id names. The title of its column tells which kind of id it is."""

    def __init__(
        self, titles: Sequence[str], scenario: models.Scenario | None, *, shown_ids: bool
    ) -> None:
        is_sequence, is_story = (not set(titles).isdisjoint(x) for x in (SEQUENCE_IDS, STORY_IDS))
        self._names_texts = shown_ids or is_sequence or is_story
        self._is_shown = shown_ids
        self._texts: dict[str, set[StoredText]] = defaultdict(set)
        within = {"scenario": scenario} if scenario else {}
        sequences = models.Sequence.objects.filter(**within)
        stories = models.Story.objects.filter(**within)
        # An erased text still makes its id ambiguous, or its values would go to a namesake.
        self._erased = {
            (rows.model, pk)
            for rows in (erased_sequences(), erased_stories())
            for pk in rows.values_list("id", flat=True)
        }
        for rows in [sequences] * (not is_story) + [stories] * (not is_sequence):
            for pk, name, *ids in rows.values_list(
                *("id", "scenario__name_key", "key", "source_id", "writer_digests"),
                *(f"{CONTRIBUTOR}__platform_id", f"{CONTRIBUTOR}__pseudonym"),
            ):
                for digest in self._digests(*ids):
                    self._texts[digest].add(StoredText(rows.model, pk, name or ""))

    def assign(
        self, rows: list[VariableRow]
    ) -> tuple[dict[StoredText, dict[str, str]], list[VariableRow]]:
        """Each text's values, and the rows that name no text."""
        given: dict[StoredText, dict[str, str]] = defaultdict(dict)
        unmatched = []
        for row in rows:
            if not (texts := self._named_by(row)):
                unmatched.append(row)
            for text in texts:
                add_values(given[text], row.values, "This id", row.place)
        return given, unmatched

    def _digests(
        self, key: str, source_id: str, writers: str, platform_id: str | None, pseudonym: str
    ) -> Iterator[str]:
        if self._names_texts:
            yield as_hidden(key)
        if self._is_shown:
            return
        if platform_id:
            yield from map(writer_digest, [platform_id, pseudonym] * (not self._names_texts))
        elif writers and not self._names_texts:
            yield from writers.split()
        elif source_id:
            yield as_hidden(source_id)

    def _named_by(self, row: VariableRow) -> list[StoredText]:
        digests = {as_hidden(row.id), writer_digest(row.id)} if row.id else ()
        scenario = name_key(row.scenario)
        found = {text for digest in digests for text in self._texts.get(digest, ())}
        texts = [text for text in found if scenario in ("", text.scenario)]
        is_short = len(texts) > 1 and is_harmless(row.id, row.scenario)
        most = max(Counter((x.model, x.scenario) for x in texts).values(), default=0)
        if most > (1 if is_short else MOST_IN_A_SCENARIO):
            raise row.place.refusal(
                f"Its id stands for {most} texts of one scenario, which may be several people's, "
                "as when two files both count from 1. Use the ids that the Sequences and Stories "
                "pages show and say so, or import the steps again with their variables.",
                option="--shown-ids",
            )
        if self._names_texts and is_short:
            raise row.place.refusal(
                f'Several scenarios have a text "{row.id}". Name the scenario, or add a column '
                '"scenario".',
                option="--scenario NAME",
            )
        return [text for text in texts if (text.model, text.pk) not in self._erased]
