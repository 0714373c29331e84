"""`evaluate generation` and `evaluate cleanup`: drafts of held-out scenarios, scored."""

import json
import tempfile
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from prediction.generator.settings import DEFAULT_COUNT, DEFAULT_SAMPLES, Training, check_amounts
from prediction.predictors.extra import require_neural
from scriptloom.cli.options import AsJson, Base, Epochs, Form, LearningRate, Samples, Seed
from scriptloom.cli.terminal import note, progress_bar, say, show_table

if TYPE_CHECKING:
    from prediction.formats.step_lists import Examples


Corpus = Annotated[Path, Argument(help="DeScript's folder, or other files of steps.")]
Folds = Annotated[Path, Option(metavar="FILE", help="A JSON object of scenario names by fold.")]
Wanted = Annotated[
    list[str] | None, Option(metavar="N", help="Repeat for several. By default all folds.")
]
KEEP_HELP = "Keep each fold's model here. A second run goes on from them."
PROSCRIPT_HELP = "Also score the order classifier on these partially ordered scripts."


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
