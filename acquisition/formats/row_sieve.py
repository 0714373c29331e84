"""Deciding which rows of a survey are left out, and keeping count of them."""

from collections import Counter
from collections.abc import Collection
from functools import cache, partial

from acquisition.formats.columns import ColumnRole, Columns, shortened
from acquisition.formats.consent import gives_consent
from acquisition.formats.survey_platforms import row_filters
from loomcore.messages.refusal import Place
from loomcore.messages.wording import counted

MAX_VALUES_LISTED = 12


class RowSieve:
    def __init__(self, header: Place, columns: Columns, yes: Collection[str]) -> None:
        self._header, self._filters = header, row_filters(columns)
        for one in self._filters:
            one.column.is_filter = True
        self._consents = columns.with_role(ColumnRole.CONSENT)
        self._gives_consent = cache(partial(gives_consent, yes=yes))
        self._answers: list[dict[str, None]] = [{} for _ in self._consents]
        self._counts: Counter[str] = Counter()
        self._first: dict[str, Place] = {}
        self.indexes = [x.column.index for x in self._filters] + [x.index for x in self._consents]
        """The columns whose cells `passes` takes."""

    def passes(self, cells: list[str], place: Place) -> bool:
        for (column, reasons, otherwise), cell in zip(self._filters, cells, strict=False):
            if reason := reasons.get(cell.casefold(), otherwise):
                self.count(f"Left out {{}} as {reason}, by the column {column}", place)
                return False
        declined = []
        answers = cells[len(self._filters) :]
        for column, seen, cell in zip(self._consents, self._answers, answers, strict=True):
            seen[cell] = None
            declined += [] if self._gives_consent(cell) else [column]
        if declined:
            self.count(f"Left out {{}} with no consent, by the column {declined[0]}", place)
        return not declined

    def count(self, remark: str, place: Place) -> None:
        """Count a row under a remark, which has "{}" where the number of its rows goes."""
        self._counts[remark] += 1
        self._first.setdefault(remark, place)

    @property
    def notes(self) -> list[str]:
        return [
            f"{remark.replace('{}', counted(self._counts[remark], 'row'), 1)} "
            f"({'first at ' * (self._counts[remark] > 1)}{place.unit} {place.line})."
            for remark, place in self._first.items()
        ]

    @property
    def consent_answers(self) -> list[str]:
        answers = dict.fromkeys(answer for seen in self._answers for answer in seen if answer)
        return list(answers)[:MAX_VALUES_LISTED]

    def check(self, *, any_left: bool) -> None:
        """After the last row, refuse if a consent answer was unclear or no row is left."""
        for column, seen in zip(self._consents, self._answers, strict=True):
            if any(self._gives_consent(answer) is None for answer in seen):
                unclear_first = sorted(
                    filter(None, seen), key=lambda x: self._gives_consent(x) is not None
                )
                listed = ", ".join(f'"{shortened(x)}"' for x in unclear_first[:MAX_VALUES_LISTED])
                raise self._header.refusal(
                    f"The column {column} asks for consent, and not all of its answers are a clear "
                    f"yes or no: {listed}. Say which answer gives consent, or not to import the "
                    "column if it asks for something else.",
                    option=f'--consent-value ANSWER or --column "#{column.index + 1}=ignore"',
                )
        if not any_left:
            raise self._header.refusal(" ".join(["No row is left to import.", *self.notes]))
