"""`train` and `predict`: on the stored project, or file to file."""

import json
import sys
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from loomcore.messages.refusal import Refusal
from loomcore.messages.wording import counted
from prediction.predictors.registry import DEFAULT_MODEL, PREDICTORS, check_model
from prediction.queries.typed_text import DEFAULT_TOP, MAX_LENGTH, MAX_TOP, check_text
from scriptloom.cli.options import AsJson, Seed, check_out_file
from scriptloom.cli.terminal import note, progress_bar, say, show_table, wait_and_tell
from scriptloom.operations.project import open_project

if TYPE_CHECKING:
    from prediction.queries.forecast import Forecast


FILES_HELP = "Files of stories or steps, or folders or zip archives. By default the project."
SOURCE_HELP = "What of the project to learn from: stories, mapped or sequences. By default all."
SCRIPT_HELP = "For script_hmm with no project: a script's JSON file. Repeat for several."
TEXT_HELP = "With ___ for a gap, or else the next event is ranked. By default standard input."
MODEL_HELP = "A saved model, or the name of one that was trained on the project."
MAX_BYTES_A_CHARACTER = 4


def train(
    stories: Annotated[list[Path] | None, Argument(help=FILES_HELP)] = None,
    out: Annotated[Path | None, Option(metavar="FILE", help="Where to save the model.")] = None,
    model: Annotated[
        str, Option(metavar="NAME", help=f"One of: {', '.join(PREDICTORS)}.")
    ] = DEFAULT_MODEL,
    source: Annotated[list[str] | None, Option(metavar="NAME", help=SOURCE_HELP)] = None,
    script: Annotated[list[Path] | None, Option(metavar="FILE", help=SCRIPT_HELP)] = None,
    seed: Seed = 0,
) -> None:
    """Train a model that predicts events, on the project or on files, and wait."""
    check_model(model, with_scripts=bool(script))
    if out:
        check_out_file(out, [*(stories or []), *(script or [])], "model.safetensors")
    if not stories and not script:
        return _train_on_project(model, source or [], seed, out)
    if source:
        raise Refusal("--source chooses among the project's data. Leave it out, or the files.")
    if not out:
        raise Refusal("Name the file to write, such as --out model.safetensors.")
    return _train_on_files(model, stories or [], script or [], seed, out)


def predict(
    text: Annotated[str | None, Argument(help=TEXT_HELP)] = None,
    model: Annotated[str | None, Option(metavar="FILE|NAME", help=MODEL_HELP)] = None,
    top: Annotated[int, Option(min=1, max=MAX_TOP, help="How many events.")] = DEFAULT_TOP,
    protagonist: Annotated[
        str | None, Option(metavar="NOUN", help="By default whoever has the most events.")
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Rank the likely events after the start of a story, or in its gap."""
    text = _standard_input() if text in (None, "-") else text
    text = check_text(text or "")
    if model and (model not in PREDICTORS or Path(model).is_file()):
        result = _predict_from_file(model, text, top, protagonist)
    else:
        result = _predict_from_project(model, text, top, protagonist)
    return say(json.dumps(asdict(result))) if as_json else _show(result)


def _train_on_project(model: str, sources: list[str], seed: int, out: Path | None) -> None:
    open_project()
    from prediction.services.predictors import copy_file, find_predictor, request_training

    if wait_and_tell({model: request_training(model, sources, seed=seed)}, stand_in=True):
        raise Refusal("The model could not be trained.")
    if out:
        say(f"Saved as {copy_file(find_predictor(model), out)}")


def _train_on_files(
    model: str, paths: list[Path], scripts: list[Path], seed: int, out: Path
) -> None:
    from alignment.formats.script_reading import read_script
    from prediction.predictors.trainer import Trainer

    with progress_bar() as report:
        predictor = Trainer(model, list(map(read_script, scripts)), seed, report).fit_files(paths)
    predictor.save(out)
    events = counted(len(predictor.vocabulary), "event")
    say(f"{out}: the model {model}, which can predict {events}")


def _standard_input() -> str:
    from loomcore.files.sources import Source
    from loomcore.files.text import decode

    if sys.stdin is None or sys.stdin.isatty():
        raise Refusal('Give a text, such as: scriptloom predict "I filled the kettle."')
    limit = MAX_BYTES_A_CHARACTER * (MAX_LENGTH + 1)
    if len(data := sys.stdin.buffer.read(limit + 1)) > limit:
        raise Refusal(f"The text is over the limit of {MAX_LENGTH:,} characters. Give one story.")
    return decode(Source("Standard input", data))


def _predict_from_file(name: str, text: str, top: int, protagonist: str | None) -> "Forecast":
    if not Path(name).exists():
        listed = ", ".join(PREDICTORS)
        raise Refusal(f'There is no file "{name}". Give a saved model, or one of: {listed}.')
    from prediction.predictors.registry import load_predictor
    from prediction.queries.forecast import forecast

    return forecast(load_predictor(Path(name)), text, top, protagonist)


def _predict_from_project(
    model: str | None, text: str, top: int, protagonist: str | None
) -> "Forecast":
    open_project()
    from loomcore.jobs.outcomes import outcome_of
    from prediction.models import TrainedPredictor
    from prediction.services import forecasts
    from prediction.services.predictors import find_predictor, request_training
    from prediction.services.sources import TEXT_SOURCES, is_stale, take_stock

    stocks = take_stock()
    if not model and not TrainedPredictor.objects.exists():
        if not any(stock.size for stock in stocks.values()):
            raise Refusal(
                "The project has no model, and nothing to train one on. Run `scriptloom import "
                "STORIES` first, or `scriptloom train STORIES --out FILE` and then give --model "
                "FILE."
            )
        note("No model is trained yet, so the default one is trained now.")
        with progress_bar() as report:
            outcome = outcome_of(request_training(), report)
        note(f"{outcome}.")
    if is_stale(trained := find_predictor(model), stocks):
        sources = [name for name in trained.sources if name in TEXT_SOURCES]
        chosen = "".join(f" --source {x}" for x in sources if len(sources) < len(TEXT_SOURCES))
        again = f"scriptloom train --model {trained.model}{chosen}"
        note(f"The model is older than the project's data. `{again}` renews it.")
    return forecasts.predict(text, model, top, protagonist)


def _show(result: "Forecast") -> None:
    before, after = ([event.text for event in side] for side in (result.before, result.after))
    say(f"Read: {' > '.join([*before, '?', *after])}")
    say(f"Protagonist (X): {result.protagonist}")
    if result.sentence:
        say(f"The model writes: {result.sentence}")
    say()
    if not (events := result.predictions):
        return say("The model ranks no event here. Try a longer text, or another model.")
    measure = result.score_name if events[0].probability is None else "probability"
    rows = [(n, x.text, x.shown_score, "\n".join(x.evidence)) for n, x in enumerate(events, 1)]
    return show_table(["", "Event", measure[0].upper() + measure[1:], "Evidence"], rows)
