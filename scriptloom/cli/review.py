"""`evaluate review`: the question queue against a reviewer who answers from gold labels."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option, Typer

from scriptloom.cli.options import Out, ScenarioName
from scriptloom.cli.terminal import note, progress_bar, say

evaluations = Typer()


@evaluations.command()
def review(
    gold: Annotated[Path, Argument(help="A steps table with an event column, or DeScript.")],
    out: Out,
    answers: Annotated[int, Option(min=0, metavar="N", help="Answers for each scenario.")] = 100,
    scenario: ScenarioName = None,
) -> None:
    """Induce a script, and answer the queue's questions about it from the gold labels."""
    from acquisition.corpus.names import free_slug
    from acquisition.formats.reading import ReadOptions
    from alignment.formats.script_files import write_script_files
    from alignment.induction.batch import read_inputs
    from alignment.questions.evaluation import evaluate_review, labelled_scenarios
    from loomcore.language.encoder import load_encoder
    from loomcore.messages.wording import counted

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
