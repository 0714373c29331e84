"""Finding the sequences that a gold set means, by the steps that it quotes."""

from collections.abc import Mapping, Sequence

from acquisition.corpus.records import StepKey

Numbering = Mapping[str, str]
"""The project's id for each id that the file may use."""


def sequences_meant(
    quoted: Mapping[StepKey, str], stored: Mapping[StepKey, str], numberings: Sequence[Numbering]
) -> dict[str, str]:
    """By the numbering under which most quotes are right, and the first of equals.

    A sequence is left out if none of its quotes is right. DeScript itself misquotes a few steps.
    """

    def right_quotes(ids: Numbering) -> list[str]:
        return [
            name
            for (name, position), text in quoted.items()
            if _letters(stored.get(StepKey(ids.get(name, ""), position), "")) == _letters(text)
        ]

    best, names = max(((ids, right_quotes(ids)) for ids in numberings), key=lambda x: len(x[1]))
    return {name: best[name] for name in names if name in best}


def _letters(text: str) -> str:
    return "".join(filter(str.isalnum, text.casefold()))
