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
    from acquisition.formats.reading import SUFFIXES, read_corpus
    from acquisition.formats.report import describe_files
    from alignment.formats.script_reading import read_script
    from alignment.scores.input_files import holds_corrections, only_of, read_corrections
    from alignment.scores.naming import named_by_files
    from alignment.scores.norm import Norm
    from alignment.scores.placing import Placer
    from alignment.scores.results import score_sequences
    from loomcore.files.sources import files_at
    from loomcore.language.encoder import load_encoder

    inputs = [file for path in files for file in files_at(path, SUFFIXES)]
    outputs = [path for path in (out, placements, norm_scores) if path]
    _check_outputs(outputs, [*inputs, script, *filter(None, [corrections])])
    norm = Norm(read_script(script))
    with options.reading_with(
        scenario, column, encoding, consent_value, variable=variable
    ) as reading:
        reading.unnamed_scenario = norm.script.scenario
        corpus = only_of(read_corpus(files, reading), norm.script.scenario)
    note(*describe_files(reading.files), *corpus.notes)
    sequences = named_by_files(corpus.sequences)
    corrected = read_corrections(corrections, sequences, norm) if corrections else {}
    for path in outputs:
        if holds_corrections(path, besides=corrected if path == placements else {}):
            raise Place(str(path)).refusal(
                "This file holds corrections, which would be lost. Give it to --corrections, and "
                "name another file to write."
            )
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
        options.check_out_file(path, (), "scores.csv")
        if path.suffix.lower() != ".csv":
            raise Place(str(path)).refusal("The table is written as CSV. End its name in .csv.")
        if any(_are_one_file(path, other) for other in inputs):
            raise Place(str(path)).refusal(
                "This file is read as input, and would be written over. Name another, outside "
                "any folder that you score."
            )
        if any(_are_one_file(path, other) for other in outputs[:number]):
            raise Place(str(path)).refusal("Two tables would be written here. Name another file.")


def _are_one_file(path: Path, other: Path) -> bool:
    """Some file systems ignore the case of a name."""
    if path.exists() and other.exists():
        return path.samefile(other)
    return path.resolve() == other.resolve()
