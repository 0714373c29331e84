"""Measures the models of event prediction, and prints the tables as Markdown.

    python -m benchmarks.prediction [PART ...] [--model NAME ...]

SCRIPTLOOM_CORPORA names the folder that holds `bench/` and `story-cloze-validation.csv`.
"""

from collections.abc import Sequence
from typing import Annotated

import typer

from benchmarks.corpora import corpora_folder
from benchmarks.markdown import section
from benchmarks.prediction_speed import speed
from loomcore.messages.refusal import Refusal, unknown
from prediction.chains.splits import split
from prediction.cloze.comparison import Results, compare, results_tables
from prediction.cloze.exam import Exam
from prediction.cloze.story_cloze import parse_endings, read_story_cloze
from prediction.formats.reading import read_narratives
from prediction.predictors.registry import models_to_compare, usable_predictors

PARTS = ("speed", "accuracy")


def accuracy(models: Sequence[str]) -> str:
    corpora = corpora_folder()
    train, test = split(read_narratives([corpora / "bench" / "narratives.jsonl"]))
    endings = parse_endings(read_story_cloze(corpora / "story-cloze-validation.csv"))
    exam = Exam(train, test, endings)
    results = compare(models, exam)
    method = (
        f"Trained on {len(train):,} of MCScript's stories, and tested on "
        f"{sum(map(len, exam.documents)):,} events of {len(exam.documents)} others. "
        "In brackets: 95% intervals."
    )
    tables = [section(title, method, *table) for title, *table in results_tables(results)]
    return "\n".join([*tables, _lead(results)])


def _lead(results: Results) -> str:
    if not {"default", "bigram"} <= set(results):
        return ""
    ours, theirs = results["default"], results["bigram"]
    recall, strict = (
        ours[x].value / theirs[x].value - 1 for x in ("recall_at_25", "no_sentence_recall_at_25")
    )
    points = 100 * (ours["mcnc"].value - theirs["mcnc"].value)
    return (
        f"Default over bigram: {recall:+.0%} recall at 25 ({strict:+.0%} without the event's "
        f"sentence), {points:+.1f} points of MCNC.\n"
    )


def main(
    parts: Annotated[
        list[str] | None, typer.Argument(help=f"Of {', '.join(PARTS)}. Default: all.")
    ] = None,
    model: Annotated[list[str] | None, typer.Option(help="Default: all.")] = None,
) -> None:
    """Measure the models of event prediction."""
    try:
        for part in set(parts or ()) - set(PARTS):
            raise unknown("part", part, PARTS)
        # Speed comes first, since a child's peak memory starts at its parent's.
        if "speed" in (parts or PARTS):
            print(speed(), flush=True)
        if "accuracy" in (parts or PARTS):
            print(accuracy(models_to_compare(model or usable_predictors())), flush=True)
    except Refusal as refusal:
        raise SystemExit(str(refusal)) from refusal


if __name__ == "__main__":
    typer.run(main)
