"""`evaluate`: the group of scoring commands, and those that score scripts against gold labels."""

import json
from dataclasses import asdict
from pathlib import Path
from typing import Annotated

from typer import Argument, Option, Typer

from loomcore.messages.wording import counted
from scriptloom.cli import evaluate_prediction, evaluate_stories
from scriptloom.cli.options import AsJson, Out, ScenarioName
from scriptloom.cli.terminal import note, progress_bar, say, show_table

app = Typer(help="Score results against gold labels.", no_args_is_help=True)


@app.command()
def script(
    gold: Annotated[Path, Argument(help="A steps table with an event column, or DeScript.")],
    script: Annotated[Path, Argument(help="A script's JSON file.")],
    as_json: AsJson = False,
) -> None:
    """Score a script's paraphrase sets and order."""
    from acquisition.formats.reading import read_corpus
    from alignment.formats.script_reading import read_script
    from alignment.script.scoring import score_script

    found = read_script(script, derive=False)
    scores = score_script(found, read_corpus([gold], found.scenario).sequences)
    if scores.missing_steps:
        note(f"The script lacks {counted(scores.missing_steps, 'labelled step')}.")
    figures = asdict(scores)
    if as_json:
        return say(json.dumps(figures))
    measures = {"B-cubed": "bcubed", "Paraphrase": "paraphrase", "Happens-before": "order"}
    rows = [
        [title, *(f"{figures[f'{name}_{part}']:.3f}" for part in ("precision", "recall", "f1"))]
        for title, name in measures.items()
    ]
    show_table(["", "Precision", "Recall", "F1"], rows, title=found.scenario)
    for name in ("free_order_kept", "unrelated_left_out"):
        if figures[name] is not None:
            say(f"{name.replace('_', ' ').capitalize()}: {figures[name]:.3f}")
    return None


@app.command()
def review(
    gold: Annotated[Path, Argument(help="A steps table with an event column, or DeScript.")],
    out: Out,
    answers: Annotated[int, Option(min=0, metavar="N", help="Answers for each scenario.")] = 100,
    scenario: ScenarioName = None,
) -> None:
    """Induce a script, and answer the queue's questions about it from the gold labels."""
    from acquisition.corpus.cleaning import free_slug
    from acquisition.formats.reading import ReadOptions
    from alignment.formats.script_files import write_script_files
    from alignment.induction.batch import read_inputs
    from alignment.questions.evaluation import evaluate_review, labelled_scenarios
    from loomcore.language.encoder import load_encoder

    corpus = read_inputs([gold], [], ReadOptions(scenario))
    note(*corpus.notes)
    slugs: set[str] = set()
    for sequences in labelled_scenarios(corpus):
        with progress_bar() as report:
            result = evaluate_review(sequences, load_encoder(), answers, report)
        if result.answers < answers:
            note(f'"{result.script.scenario}" has no more questions that the gold can answer.')
        slugs.add(slug := free_slug(result.script.scenario, slugs))
        path, *_ = write_script_files(result.script, out, slug)
        change = f"from {result.before.bcubed_f1:.3f} to {result.after.bcubed_f1:.3f}"
        say(f"{path}: {counted(result.answers, 'answer')} took B-cubed F1 {change}")


app.command()(evaluate_stories.mapping)
app.command()(evaluate_stories.entailment)
app.command()(evaluate_prediction.cloze)
app.command()(evaluate_prediction.generation)
app.command()(evaluate_prediction.cleanup)
