"""`evaluate cloze`: the predictors compared on held-out events."""

import json
from pathlib import Path
from typing import Annotated

from typer import Option

from loomcore.messages.wording import counted
from prediction.predictors.registry import PREDICTORS, models_to_compare
from scriptloom.cli.options import AsJson
from scriptloom.cli.terminal import note, progress_bar, say, show_table

FEW_DOCUMENTS = 10
TRAIN_HELP = "Stories or steps to learn from: a file, folder or zip archive. Repeat for several."
TEST_HELP = "Stories or steps to test on. Without it, a tenth of the documents is held out."
MODEL_HELP = f"One of: {', '.join(PREDICTORS)}. Repeat for several. The unigram is always run."
STORY_CLOZE_HELP = "Also take the story cloze test in this CSV file."


def cloze(
    train: Annotated[list[Path], Option(metavar="STORIES", help=TRAIN_HELP)],
    test: Annotated[list[Path] | None, Option(metavar="STORIES", help=TEST_HELP)] = None,
    model: Annotated[list[str] | None, Option(metavar="NAME", help=MODEL_HELP)] = None,
    story_cloze: Annotated[Path | None, Option(metavar="FILE", help=STORY_CLOZE_HELP)] = None,
    seed: Annotated[int, Option(min=0, help="For the split, distractors and training.")] = 0,
    as_json: AsJson = False,
) -> None:
    """Train models of event prediction, and compare them on held-out events."""
    names = models_to_compare(model or ())
    from prediction.chains.splits import split, unseen
    from prediction.cloze.comparison import compare, results_json, results_tables
    from prediction.cloze.exam import Exam
    from prediction.cloze.story_cloze import parse_endings, read_story_cloze
    from prediction.formats.reading import read_narratives
    from prediction.predictors.interface import Setup

    stories = read_story_cloze(story_cloze) if story_cloze else []
    with progress_bar() as progress:
        given = read_narratives(test, progress) if test else []
        known = read_narratives(train, progress)
        known, held = (known, unseen(given, known)) if test else split(known, seed)
        if repeated := max(0, len(given) - len(held)):
            note(f"Left out {counted(repeated, 'test document')} that training holds too.")
        exam = Exam(known, held, parse_endings(stories, progress), seed)
        questions = counted(sum(map(len, exam.documents)), "event")
        note(
            f"Training on {counted(len(known), 'document')}, and testing on {questions} "
            f"of {counted(len(exam.documents), 'document')}."
        )
        if len(exam.documents) < FEW_DOCUMENTS:
            note("With so few test documents, the intervals are too narrow to trust.")
        results = compare(names, exam, Setup(progress, seed))
    if as_json:
        say(json.dumps(results_json(results)))
        return
    for title, header, rows in results_tables(results):
        show_table(header, rows, title)
        say()
    say("In brackets: 95% intervals, from resampling the test documents.")
