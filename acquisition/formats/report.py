"""What an import tells its user."""

from collections import Counter
from dataclasses import dataclass

from acquisition.corpus.records import SequenceRecord
from loomcore.wording import counted


@dataclass(frozen=True)
class ImportReport:
    added: Counter[str]
    """By noun, such as sequence or step."""
    notes: tuple[str, ...] = ()
    examples: tuple[SequenceRecord, ...] = ()
    """The first few sequences, as they were understood."""
    is_dry_run: bool = False

    def __add__(self, other: "ImportReport") -> "ImportReport":
        examples = self.examples + other.examples
        return ImportReport(self.added + other.added, self.notes + other.notes, examples)

    def __str__(self) -> str:
        parts = ", ".join(counted(number, noun) for noun, number in self.added.items() if number)
        if not parts:
            return "Nothing is new: the project already has all of it."
        return f"{'Would add' if self.is_dry_run else 'Added'} {parts}."
