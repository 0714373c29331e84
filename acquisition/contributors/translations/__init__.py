"""The shipped, model-translated texts of the contributor pages: one file for each language."""

import tomllib
from functools import cache
from pathlib import Path
from typing import Any

from loomcore.language.languages import base_of

FILES = {path.stem: path for path in sorted(Path(__file__).parent.glob("*.toml"))}
TRADITIONAL_CHINESE = {"hant", "tw", "hk", "mo"}


def shipped_texts(language: str, task: str) -> dict[str, str]:
    """The consent text, the phrases and the task's texts by key, as far as there are any."""
    if not (texts := _texts_in(language)):
        return {}
    return {"consent": texts["consent"], **texts["tasks"].get(task, {}), **texts["phrases"]}


def shipped_question_phrases(language: str) -> dict[str, str]:
    """The phrases around a campaign's own questions."""
    return dict(_texts_in(language).get("questions", {}))


def _texts_in(language: str) -> dict[str, Any]:
    base, subtags = base_of(language), set(language.lower().split("-"))
    is_traditional = base == "zh" and "hans" not in subtags and subtags & TRADITIONAL_CHINESE
    return {} if base not in FILES or is_traditional else _read(base)


@cache
def _read(language: str) -> dict[str, Any]:
    return tomllib.loads(FILES[language].read_text("utf-8"))
