"""A point on which two reviewers' passes are compared."""

from dataclasses import dataclass

from alignment.decisions.edits import Edit
from alignment.script.structure import Description


@dataclass(frozen=True, slots=True)
class ReviewersChoice:
    """What one reviewer did."""

    words: str
    edit: Edit
    """This makes the shared script follow it."""
    is_followed: bool


@dataclass(frozen=True, slots=True)
class Point:
    """Something that at least one reviewer has differently from the other or the shared script."""

    topic: str
    steps: list[Description]
    choices: tuple[ReviewersChoice, ReviewersChoice]
    is_agreed: bool
