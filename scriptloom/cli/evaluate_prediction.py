"""`evaluate cloze`, `generation` and `cleanup`: predictors and drafts, on held-out data."""

import json
import tempfile
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from loomcore.messages.wording import counted
from prediction.generator.settings import DEFAULT_COUNT, DEFAULT_SAMPLES, Training, check_amounts
from prediction.predictors.extra import require_neural
from prediction.predictors.registry import PREDICTORS, models_to_compare
from scriptloom.cli.options import AsJson, Base, Epochs, Form, LearningRate, Samples, Seed
from scriptloom.cli.terminal import note, progress_bar, say, show_table

if TYPE_CHECKING:
    from prediction.formats.step_lists import Examples


FEW_DOCUMENTS = 10
TRAIN_HELP = "Stories or steps to learn from: a file, folder or zip archive. Repeat for several."
TEST_HELP = "Stories or steps to test on. Without it, a tenth of the documents is held out."
MODEL_HELP = f"One of: {', '.join(PREDICTORS)}. Repeat for several. The unigram is always run."
STORY_CLOZE_HELP = "Also take the story cloze test in this CSV file."
Corpus = Annotated[Path, Argument(help="DeScript's folder, or other files of steps.")]
Folds = Annotated[Path, Option(metavar="FILE", help="A JSON object of scenario names by fold.")]
Wanted = Annotated[
    list[str] | None, Option(metavar="N", help="Repeat for several. By default all folds.")
]
KEEP_HELP = "Keep each fold's model here. A second run goes on from them."
PROSCRIPT_HELP = "Also score the order classifier on these partially ordered scripts."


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


def generation(
    corpus: Corpus,
    folds: Folds,
    fold: Wanted = None,
    base: Base = Training.base,
    form: Form = Training.form,
    epochs: Epochs = None,
    learning_rate: LearningRate = Training.learning_rate,
    samples: Samples = DEFAULT_SAMPLES,
    keep: Annotated[Path | None, Option(metavar="DIR", help=KEEP_HELP)] = None,
    seed: Seed = 0,
    as_json: AsJson = False,
) -> None:
    """Fine-tune without each fold's scenarios, and score every system's drafts of them."""
    require_neural("Evaluating generation")
    how = Training(base, form, epochs, learning_rate, seed)
    check_amounts(DEFAULT_COUNT, samples)
    from loomcore.language.encoder import RememberingEncoder, load_encoder
    from prediction.generator.evaluation.folds import read_folds
    from prediction.generator.evaluation.systems import evaluate_fold, summarise, summary_table

    encoder, scores = RememberingEncoder(load_encoder()), {}
    for one in read_folds(folds, _examples(corpus), fold or ()):
        note(f"Fold {one.name}: {', '.join(one.held_out)}")
        with tempfile.TemporaryDirectory() as scratch, progress_bar() as progress:
            folder = Path(keep or scratch, one.folder_name)
            scores[one.name] = evaluate_fold(one, folder, how, samples, encoder, progress)
    summary = summarise(scores)
    return say(json.dumps(summary)) if as_json else show_table(*summary_table(summary))


def cleanup(
    corpus: Corpus,
    folds: Folds,
    fold: Wanted = None,
    proscript: Annotated[Path | None, Option(metavar="FILE", help=PROSCRIPT_HELP)] = None,
    as_json: AsJson = False,
) -> None:
    """Score the relevance and order classifiers on scenarios that they weren't fitted on."""
    from loomcore.language.encoder import RememberingEncoder, load_encoder
    from prediction.generator.evaluation.classifiers import evaluate_classifiers, read_proscript
    from prediction.generator.evaluation.folds import read_folds

    examples, scripts = _examples(corpus), read_proscript(proscript) if proscript else []
    chosen, encoder = read_folds(folds, examples, fold or ()), RememberingEncoder(load_encoder())
    with progress_bar() as progress:
        accuracy = evaluate_classifiers(examples, chosen, scripts, encoder, progress)
    if as_json:
        return say(json.dumps(accuracy))
    rows = [(name.replace("_", " "), f"{value:.3f}") for name, value in accuracy.items()]
    return show_table(["Classifier", "Accuracy"], rows)


def _examples(corpus: Path) -> "Examples":
    from acquisition.formats.reading import read_corpus
    from prediction.formats.step_lists import by_scenario

    return by_scenario(read_corpus([corpus]).sequences)
