"""`evaluate`: scores against the user's own gold labels."""

import json
from dataclasses import asdict
from pathlib import Path
from typing import Annotated

from typer import Argument, Typer

from scriptloom.cli.options import AsJson
from scriptloom.cli.terminal import note, say, show_table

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
    from loomcore.messages.wording import counted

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
