"""Adding variables to stored sequences and stories, from a file that is joined by id."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from django.db import transaction

from acquisition import models
from acquisition.corpus import import_notes
from acquisition.formats.columns import Columns
from acquisition.formats.report import ImportReport
from acquisition.formats.variable_columns import as_wishes
from acquisition.formats.variables_table import (
    OTHER_IDS,
    SEQUENCE_IDS,
    STORY_IDS,
    VariableTable,
    table_in,
)
from acquisition.services.erased_texts import lock_erasure
from acquisition.services.imports.matching import Matcher
from acquisition.services.scenarios import find_scenarios
from acquisition.services.variables import revoke_values, store_values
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
    rows = list(table.all_rows(options.variables))
    scenario = find_scenarios([options.scenario])[0] if options.scenario else None
    with transaction.atomic():
        lock_erasure()
        matcher = Matcher(ids.names, scenario, shown_ids=options.shown_ids)
        given, revoked, unmatched = matcher.assign(rows)
        if not (given or revoked):
            raise table.place.refusal(
                f"No row has the id of a sequence, a story or a writer in {ids}. Choose the column "
                'of ids, give it the title "sequence" or "story" if they are a file\'s ids of '
                "texts, or say that they are those which the pages show.",
                option="--id COLUMN or --shown-ids",
            )
        noted: Counter[import_notes.ImportNote] = Counter()
        added, notes = 0, []
        names = [column.variable for column in table.columns if column.variable]
        for model in (models.Sequence, models.Story):
            revoke_values(model, [text.pk for text in revoked if text.model is model], noted)
            if own := {text.pk: values for text, values in given.items() if text.model is model}:
                added += store_values(model, own, noted, names)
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
