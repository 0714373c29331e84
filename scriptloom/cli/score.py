"""`score`: new people's sequences against a frozen norm, from file to file."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from loomcore.messages.refusal import Place
from loomcore.messages.wording import counted
from scriptloom.cli import options
from scriptloom.cli.terminal import note, progress_bar, say


def score(
    files: Annotated[list[Path], Argument(help="Files of steps, folders or zip archives.")],
    script: Annotated[Path, Option(metavar="FILE", help="The norm, as a script's JSON.")],
    out: Annotated[Path, Option(metavar="FILE", help="The CSV file of scores to write.")],
    placements: Annotated[
        Path | None, Option(metavar="FILE", help="Also write each step's placement, as CSV.")
    ] = None,
    corrections: Annotated[
        Path | None, Option(metavar="FILE", help="A table of placements that you have corrected.")
    ] = None,
    norm_scores: Annotated[
        Path | None, Option(metavar="FILE", help="Also write the scores of the norm's own people.")
    ] = None,
    scenario: options.ScenarioName = None,
    column: options.ColumnRoles = None,
    variable: options.VariableColumns = None,
    encoding: options.Encoding = None,
    consent_value: options.ConsentValues = None,
) -> None:
    """Score sequences against a frozen norm. It is a research measure, not a diagnosis."""
    from acquisition.formats.reading import read_corpus
    from acquisition.formats.report import describe_files
    from alignment.formats.script_reading import read_script
    from alignment.scores.input_files import only_of, read_corrections
    from alignment.scores.norm import Norm
    from alignment.scores.placing import Placer
    from alignment.scores.results import score_sequences
    from loomcore.language.encoder import load_encoder

    inputs = [*files, script, *filter(None, [corrections])]
    _check_outputs([path for path in (out, placements, norm_scores) if path], inputs)
    norm = Norm(read_script(script))
    with options.reading_with(
        scenario, column, encoding, consent_value, variable=variable
    ) as reading:
        reading.unnamed_scenario = norm.script.scenario
        corpus = only_of(read_corpus(files, reading), norm.script.scenario)
    note(*describe_files(reading.files), *corpus.notes)
    sequences = corpus.sequences
    corrected = read_corrections(corrections, sequences, norm.script) if corrections else {}
    with progress_bar() as report:
        scores = score_sequences(sequences, Placer(norm, load_encoder()), corrected, report)
    say(f"{scores.table.write(out)}: {counted(len(sequences), 'sequence')}")
    if placements:
        say(scores.placements.write(placements))
    if norm_scores:
        say(scores.norm_table.write(norm_scores))
    note(*scores.notes)


def _check_outputs(outputs: list[Path], inputs: list[Path]) -> None:
    for number, path in enumerate(outputs):
        if any(path.resolve() == other.resolve() for other in (*inputs, *outputs[:number])):
            raise Place(str(path)).refusal("This file would be written over. Name another.")
        options.check_out_file(path, (), "scores.csv")
