"""`clean`: the three clean-up stages on any lists of steps, file to file."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from loomcore.messages.refusal import Refusal
from loomcore.messages.wording import counted
from scriptloom.cli.options import (
    ColumnRoles,
    ConsentValues,
    Encoding,
    Out,
    ScenarioName,
    check_out_file,
    reading_with,
)
from scriptloom.cli.terminal import note, progress_bar, say

FILE_NAME = "cleaned.csv"
STAGE_HELP = "relevance, repeats or order. Repeat for several. By default all."
TRAIN_HELP = "Fit the classifiers on these files of steps, instead of using the shipped ones."


def clean(
    files: Annotated[list[Path], Argument(help="Files of steps, folders or zip archives.")],
    out: Out,
    scenario: ScenarioName = None,
    column: ColumnRoles = None,
    encoding: Encoding = None,
    consent_value: ConsentValues = None,
    stage: Annotated[list[str] | None, Option(metavar="NAME", help=STAGE_HELP)] = None,
    train: Annotated[list[Path] | None, Option(metavar="FILE", help=TRAIN_HELP)] = None,
) -> None:
    """Drop irrelevant and repeated steps from a model's lists, and put the rest in order."""
    from acquisition.formats.reading import read_corpus
    from acquisition.formats.steps_table import write_steps
    from loomcore.files.writing import writing_text
    from loomcore.language.encoder import RememberingEncoder, load_encoder
    from prediction.cleanup.classifiers import SHIPPED, Classifiers
    from prediction.cleanup.stages import STAGES, Cleaner
    from prediction.formats.step_lists import as_record, by_scenario

    check_out_file(path := out / FILE_NAME, [*files, *(train or ())], FILE_NAME)
    with reading_with(scenario, column, encoding, consent_value) as reading:
        corpus = read_corpus(files, reading)
    if not corpus.sequences:
        raise Refusal(f"{files[0]}: It holds no sequences. Name a file of steps.")
    note(*corpus.notes)
    if train:
        classifiers = Classifiers.fit(by_scenario(read_corpus(train).sequences), load_encoder())
    else:
        classifiers = Classifiers.load(SHIPPED, load_encoder())
    cleaned, changed = [], 0
    with progress_bar() as progress:
        for done, found in enumerate(corpus.scenarios):
            progress(done / len(corpus.scenarios), found.name)
            cleaner = Cleaner(found.name, classifiers, RememberingEncoder(load_encoder()))
            for one in found.sequences:
                given = tuple(step.text for step in one.steps)
                steps = cleaner.clean(given, stage or STAGES)
                cleaned.append(as_record(one.scenario, one.id, steps))
                changed += steps != given
    with writing_text(path) as file:
        write_steps(file, cleaned, with_events=False)
    dropped = sum(len(x.steps) for x in corpus.sequences) - sum(len(x.steps) for x in cleaned)
    sequences = counted(len(cleaned), "sequence")
    say(f"{path}: changed {changed:,} of {sequences}, and dropped {counted(dropped, 'step')}")
    if emptied := sum(not one.steps for one in cleaned):
        note(f"No step is left of {counted(emptied, 'sequence')}. Check the scenario's name.")
