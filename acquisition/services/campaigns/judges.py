"""Where an upper app offers a judge of steps that needs no other answers."""

from typing import TYPE_CHECKING

from django.utils.module_loading import import_string

from acquisition.quality.flags import Judge

if TYPE_CHECKING:
    from loomcore.language.encoder import Encoder

_paths: list[str] = []


def register_judge(path: str) -> None:
    """The dotted path of a function like `judge_for`, so that only workers import it."""
    _paths.append(path)


def judge_for(scenario: str, encoder: "Encoder") -> Judge | None:
    return next(filter(None, (import_string(path)(scenario, encoder) for path in _paths)), None)
