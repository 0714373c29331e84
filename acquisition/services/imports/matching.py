"""Finding the stored sequences and stories that the ids in a table of variables name."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from acquisition import models
from acquisition.corpus.cleaning import name_key
from acquisition.corpus.identity import as_hidden, writer_digest
from acquisition.corpus.ids import MOST_IN_A_SCENARIO, is_harmless
from acquisition.corpus.variables import add_values
from acquisition.corpus.writers import stored_marks
from acquisition.formats.variables_table import OTHER_IDS, SEQUENCE_IDS, STORY_IDS, VariableRow
from acquisition.services.erased_texts import erased_sequences, erased_stories
from acquisition.services.variables import CONTRIBUTOR, TextModel

PERSON_IDS = set(OTHER_IDS) - {"id"}


class StoredText(NamedTuple):
    model: TextModel
    pk: int
    scenario: str
    """The key of its scenario's name."""
    person: frozenset[str]
    """Marks of its writer, which no namesake in another file has."""


class Matches(NamedTuple):
    given: dict[StoredText, dict[str, str]]
    revoked: set[StoredText]
    unmatched: list[VariableRow]
    """The rows with values that name no text."""


class Matcher:
    """Finds the texts that an id names. The title of its column tells which kind of id it is."""

    def __init__(
        self, titles: Sequence[str], scenario: models.Scenario | None, *, shown_ids: bool
    ) -> None:
        is_sequence, is_story = (not set(titles).isdisjoint(x) for x in (SEQUENCE_IDS, STORY_IDS))
        self._names_texts = shown_ids or is_sequence or is_story
        self._names_people = not PERSON_IDS.isdisjoint(titles)
        self._is_shown = shown_ids
        self._by_own_id: dict[str, list[StoredText]] = defaultdict(list)
        self._by_writer: dict[str, list[StoredText]] = defaultdict(list)
        # An erased text still makes its id ambiguous, or its values would go to a namesake.
        self._erased = {
            (rows.model, pk)
            for rows in (erased_sequences(), erased_stories())
            for pk in rows.values_list("id", flat=True)
        }
        if not is_story:
            self._index(models.Sequence, scenario)
        if not is_sequence:
            self._index(models.Story, scenario)

    def assign(self, rows: list[VariableRow]) -> Matches:
        given: dict[StoredText, dict[str, str]] = defaultdict(dict)
        revoked, unmatched = set(), []
        by_own_ids = self._names_texts or not self._are_writers(rows)
        for row in rows:
            texts = self._named_by(row, by_own_ids=by_own_ids)
            if row.has_revoked:
                revoked.update(texts)
                continue
            if row.values and not texts:
                unmatched.append(row)
            for text in texts:
                add_values(given[text], row.values, "This id", row.place)
        return Matches({x: own for x, own in given.items() if x not in revoked}, revoked, unmatched)

    def _index(self, model: TextModel, scenario: models.Scenario | None) -> None:
        rows = model.objects.filter(**{"scenario": scenario} if scenario else {}).values_list(
            *("id", "scenario__name_key", "origin", "key", "source_id", "writer_digests"),
            *(f"{CONTRIBUTOR}__platform_id", f"{CONTRIBUTOR}__pseudonym"),
        )
        for pk, name, origin, key, source_id, digests, platform_id, pseudonym in rows:
            person = frozenset([pseudonym] if pseudonym else stored_marks(digests))
            text = StoredText(model, pk, name or "", person)
            if self._is_shown:
                self._by_own_id[key].append(text)
            elif source_id and origin != models.SequenceOrigin.CAMPAIGN:  # That is in no file.
                self._by_own_id[source_id].append(text)
            if not self._names_texts:
                ids = [platform_id, pseudonym] if platform_id else []
                for digest in list(map(writer_digest, ids)) or digests.split():
                    self._by_writer[digest].append(text)

    def _are_writers(self, rows: list[VariableRow]) -> bool:
        """Whether the ids are people's, which mean no text that only has the same number."""
        if self._names_people:
            return bool(self._by_writer)
        return any(writer_digest(row.id) in self._by_writer for row in rows)

    def _named_by(self, row: VariableRow, *, by_own_ids: bool) -> list[StoredText]:
        if not row.id:
            return []
        found = set(self._by_own_id.get(row.id, ()) if by_own_ids else ())
        # A short id is stored as a digest only if it was a person's.
        if not (self._names_texts and is_harmless(row.id, row.scenario)):
            found.update(self._by_own_id.get(as_hidden(row.id), ()))
        found.update(self._by_writer.get(writer_digest(row.id), ()))
        texts = [text for text in found if name_key(row.scenario) in ("", text.scenario)]
        if len(texts) > 1:
            self._check_one_person(row, texts)
        return [text for text in texts if (text.model, text.pk) not in self._erased]

    def _check_one_person(self, row: VariableRow, texts: list[StoredText]) -> None:
        is_short = any(is_harmless(row.id, name) for name in {text.scenario for text in texts})
        is_one = not self._names_texts and frozenset.intersection(*(x.person for x in texts))
        in_doubt = is_short and not is_one
        kinds = Counter(x.scenario if in_doubt else (x.model, x.scenario) for x in texts)
        if (most := max(kinds.values())) > (1 if in_doubt else MOST_IN_A_SCENARIO):
            raise row.place.refusal(
                f"Its id stands for {most} texts of one scenario, which may be several people's, "
                "as when two files both count from 1. Use the ids that the Sequences and Stories "
                "pages show and say so, or import the steps again with their variables.",
                option="--shown-ids",
            )
        if in_doubt:
            whose = "a text" if self._names_texts else "a writer"
            raise row.place.refusal(
                f'Several scenarios have {whose} "{row.id}", and these may be several people. Name '
                'the scenario, or add a column "scenario".',
                option="--scenario NAME",
            )
