"""Noticing two lists of people, one below the other, in a table of steps with no positions."""

from dataclasses import dataclass

from acquisition.corpus.contents import SequenceDraft
from acquisition.corpus.ids import is_harmless
from loomcore.messages.refusal import Place


@dataclass(slots=True)
class Run:
    """Rows of one sequence that follow each other within their scenario."""

    draft: SequenceDraft
    start: Place
    is_return: bool
    length: int = 0


class Runs:
    """Where people's rows are mixed, as in a log, many runs are a single row. Stacked, few are."""

    def __init__(self) -> None:
        self._latest: dict[str, Run] = {}
        self._runs: list[Run] = []

    def add(self, draft: SequenceDraft, place: Place) -> None:
        """Note a row, before its step is added to the draft."""
        run = self._latest.get(draft.scenario)
        if not run or run.draft is not draft:
            run = self._latest[draft.scenario] = Run(draft, place, is_return=bool(draft.steps))
            self._runs.append(run)
        run.length += 1

    def check(self) -> None:
        long = [run for run in self._runs if run.length > 1]
        if len(long) < 0.9 * len(self._runs):
            return
        for run in (one for one in long if one.is_return):
            if is_harmless(name := _id_in_file(run.draft), run.draft.scenario):
                raise run.start.refusal(
                    f'The id "{name}" comes again after other people\'s steps, as when two tables '
                    "that both count from 1 are stacked. Give each person their own id, or read "
                    "the tables separately. If it is one person, sort the rows by id."
                )


def _id_in_file(draft: SequenceDraft) -> str:
    return draft.id if draft.source_id == draft.id else "".join(draft.writer_ids[:1])
