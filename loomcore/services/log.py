"""Writing to a log: edits, undo, redo and passes, and the conflicts between colleagues.

Scripts and stories both keep such a log. The caller locks the subject, and derives the script or
the story from the edits that are in force.
"""

from collections.abc import Callable, Hashable, Iterable, Set
from dataclasses import dataclass, replace
from typing import Any, Generic, NamedTuple, TypeVar

from django.contrib.auth.models import User
from django.db.models import Manager
from django.utils import timezone

from loomcore.messages.refusal import Conflict, Refusal
from loomcore.models.log import IndependentPass, LogLine
from loomcore.services.history import History, Kind, LineHead

Line = TypeVar("Line", bound=LogLine)
Pass = TypeVar("Pass", bound=IndependentPass)
PAST = {Kind.UNDO: "undid", Kind.REDO: "redid"}
PARTICIPLE = {Kind.UNDO: "undone", Kind.REDO: "redone"}


class NextReversal(NamedTuple, Generic[Line]):
    """What an undo or a redo would do now."""

    edit: Line | None
    """The edit that it would undo or redo."""
    passed_over: Line | None = None
    """The edit that it would have taken first, had a colleague not built on it."""
    reason: str = ""


@dataclass(frozen=True)
class Log(Generic[Line]):
    """One branch of one subject's log, as it was when `history` was read."""

    lines: Manager[Line]
    """The subject's stored lines, of all branches."""
    history: History[LineHead]
    name_of: Callable[[Any], str]
    """Gives the words for something that a line touched."""

    def append_edit(self, user: User, summary: str, **fields: Any) -> Line:
        self.refuse_unless_open_to(user)
        return append(self.lines, Kind.EDIT, user, summary, branch=self.history.branch, **fields)

    def reverse(self, kind: Kind, user: User) -> tuple[Line, str]:
        """Appends the user's undo or redo. Returns it, and a note if it passed over an edit."""
        self.refuse_unless_open_to(user)
        edit, passed_over, reason = self.next_reversal(kind, user)
        if not edit:
            if passed_over:
                raise _conflict(f"Nothing was {PARTICIPLE[kind]}", reason)
            raise Refusal(f"You have nothing to {kind} here.")
        line = self._append_reversal(kind, user, edit)
        return line, _note(line, passed_over, reason)

    def last_note(self, user: User) -> str:
        """Gives the note of the user's latest line again, for a page whose reply was lost."""
        own = [line for line in self.history.lines if line.author_id == user.pk]
        if not own or own[-1].kind not in PAST:
            return ""
        line = self.lines.get(number=own[-1].number)
        before = replace(self, history=self.history.until(line.number - 1))
        _, passed_over, reason = before.next_reversal(Kind(line.kind), user)
        return _note(line, passed_over, reason)

    def take_back(self, user: User, number: int | None) -> Line | None:
        """Undoes this edit if it is in force, whoever made it and whatever came after."""
        if not any(edit.number == number for edit in self.history.in_force):
            return None
        return self._append_reversal(Kind.UNDO, user, self.lines.get(number=number))

    def next_reversal(self, kind: Kind, user: User) -> NextReversal[Line]:
        stack = (self.history.undo_stack if kind == Kind.UNDO else self.history.redo_stack)(user)
        if not stack:
            return NextReversal(None)
        # The first is nearly always free, so the lines before it are seldom loaded.
        first = self._first_free(stack[:1], user)
        return first if first.edit else self._first_free(stack, user)

    def refuse_if_touched(
        self, user: User, seen: int | None, touched: Set[Hashable] | None, outcome: str
    ) -> None:
        """Refuses if a colleague has touched these things, or with None anything, since `seen`."""
        if seen is None:
            return
        unseen = (line for line in self.history.lines if line.number > seen)
        for line in reversed(self._load(_by_others(unseen, user))):
            # Storing a version changes nothing that anyone sees.
            if line.kind == Kind.RESTORE or (touched is None and line.kind != Kind.SAVE):
                raise _conflict(outcome, self._describe(line))
            if touched and (shared := line.touched & touched):
                raise _conflict(outcome, self._describe(line, shared))

    def refuse_unless_open_to(self, user: User) -> None:
        if (branch := self.history.branch) and not branch.is_open_to(user):
            if branch.reviewer_id != user.pk:
                raise Refusal(f"This is {branch}. Start a pass of your own.")
            raise Refusal("This pass is finished. Join the shared work, or start another pass.")

    def _first_free(self, stack: list[int], user: User) -> NextReversal[Line]:
        """An edit is held if a colleague has built on it, or if it overlaps one that is held."""
        oldest = min(stack)
        later = _by_others((edit for edit in self.history.in_force if edit.number > oldest), user)
        loaded = {line.number: line for line in self._load({*stack, *later})}
        last_touch = {thing: n for n in sorted(later) for thing in loaded[n].touched}
        held: set[Hashable] = set()
        passed_over, reason = None, ""
        for edit in map(loaded.__getitem__, stack):
            touched = edit.touched
            latest = max((last_touch.get(thing, 0) for thing in touched), default=0)
            if latest < edit.number and held.isdisjoint(touched):
                return NextReversal(edit, passed_over, reason)
            held |= touched
            if not passed_over:
                theirs = loaded[latest]
                passed_over, reason = edit, self._describe(theirs, theirs.touched & touched)
        return NextReversal(None, passed_over, reason)

    def _load(self, numbers: Set[int]) -> list[Line]:
        if not numbers:
            return []
        rows = self.lines.filter(number__range=(min(numbers), max(numbers)))
        return [line for line in rows if line.number in numbers]

    def _describe(self, line: Line, shared: Iterable[Hashable] = ()) -> str:
        name = min(map(self.name_of, shared), default="")
        which = f", which touched {name}" if name else ""
        return f"at {timezone.localtime(line.created_at):%H:%M}, {line}{which}"

    def _append_reversal(self, kind: Kind, user: User, edit: Line) -> Line:
        fields = {"branch": self.history.branch, "target": edit.number, **edit.inherited_fields}
        return append(self.lines, kind, user, f'{PAST[kind]} "{edit.summary}"', **fields)


def append(
    lines: Manager[Line], kind: Kind, author: User | None, summary: str, **fields: Any
) -> Line:
    """Stores a line under the subject's next number."""
    return lines.create(
        number=next_number(lines),
        kind=kind,
        author=author,
        author_name=author.get_username() if author else "",
        summary=summary,
        **fields,
    )


def next_number(lines: Manager[Line]) -> int:
    return (lines.values_list("number", flat=True).last() or 0) + 1


def open_pass(
    passes: Manager[Pass], user: User, defaults: dict[str, Any] | None = None, **scope: Any
) -> Pass:
    """Gives the user's unfinished pass, and starts one with `defaults` if there is none."""
    defaults = {"reviewer_name": user.get_username(), **(defaults or {})}
    return passes.get_or_create(reviewer=user, finished_at=None, defaults=defaults, **scope)[0]


def _by_others(lines: Iterable[LineHead], user: User) -> set[int]:
    return {line.number for line in lines if line.author_id != user.pk}


def _note(reversal: LogLine, passed_over: LogLine | None, reason: str) -> str:
    if not passed_over:
        return ""
    done = PARTICIPLE[Kind(reversal.kind)]
    return f'You {reversal.summary}. "{passed_over.summary}" was not {done}: {reason}.'


def _conflict(outcome: str, reason: str) -> Conflict:
    return Conflict(f"{outcome}: {reason}. Check how it looks now.")
