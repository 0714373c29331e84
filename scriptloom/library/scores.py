"""Scoring sequences against a frozen norm, with and without a stored project."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from acquisition.corpus.cleaning import name_key
from acquisition.corpus.records import SequenceRecord
from acquisition.formats.reading import SUFFIXES, ReadOptions, read_corpus
from alignment.scores.input_files import only_of, read_corrections
from alignment.scores.naming import named_by_files
from alignment.scores.norm import Norm
from alignment.scores.placing import Placer
from alignment.scores.results import Scores, score_sequences
from alignment.script.structure import Script
from loomcore.files.frames import is_frame
from loomcore.files.sources import read_sources
from loomcore.language.encoder import Encoder, load_encoder
from loomcore.messages.refusal import Refusal
from scriptloom.library.scripts import FilePath, as_record

if TYPE_CHECKING:
    from pandas import DataFrame


def score(
    sequences: "Iterable[SequenceRecord | Iterable[str]] | DataFrame",
    script: Script,
    *,
    corrections: "FilePath | DataFrame | None" = None,
    columns: Mapping[str, str] | None = None,
    variables: Sequence[str] = (),
    encoder: Encoder | str | None = None,
) -> Scores:
    """Score sequences against a script, which stays as it is. It is no diagnosis.

    Each sequence is a list of steps, or a record from `read_sequences`. Lists are numbered from 1,
    and records are named as their files name them.
    A DataFrame is read as `read_sequences` reads it, with `columns` and `variables`.
    `corrections` is an earlier result's `placements`, with some of `event` and `also` changed.
    """
    if not isinstance(script, Script):
        raise Refusal("`script` must be a script, from `induce` or `read_script`.")
    if is_frame(sequences):
        reading = ReadOptions(roles=columns or {}, variables=variables)
        reading.unnamed_scenario = script.scenario
        sequences = only_of(read_corpus([sequences], reading), script.scenario).sequences
    elif columns or variables:
        raise Refusal("`columns` and `variables` are for a DataFrame. Give them to read_sequences.")
    records = [as_record(one, script.scenario, n) for n, one in enumerate(sequences, start=1)]
    records, norm = named_by_files(records), Norm(script)
    _check_records(records)
    corrected = {} if corrections is None else read_corrections(corrections, records, norm)
    encoder = load_encoder(encoder) if encoder is None or isinstance(encoder, str) else encoder
    return score_sequences(records, Placer(norm, encoder), corrected)


def score_stored(
    name: str,
    paths: Sequence[FilePath],
    version: int | None,
    reading: ReadOptions,
    *,
    any_scenario: bool = False,
) -> Scores:
    """What `Project.score` does."""
    from acquisition.services.scenarios import find_scenarios
    from alignment.services import scores
    from alignment.services.scores_sheet import load_sheet
    from loomcore.jobs.outcomes import outcome_of

    (scenario,) = find_scenarios([name])
    if version is not None or not scores.scoring_of(scenario):
        scores.pin_norm(scenario, version)
    if paths:
        sources = read_sources(map(Path, paths), SUFFIXES)
        scores.add_people(scenario, sources, reading, any_scenario=any_scenario)
    while not (sheet := load_sheet(scenario)).is_current or sheet.waiting.exists():
        outcome_of(scores.request_scoring(scenario))
    return sheet.scores(sheet.scored, with_variables=True)


def _check_records(records: Sequence[SequenceRecord]) -> None:
    if len(names := {name_key(one.scenario): one.scenario for one in records}) > 1:
        listed = ", ".join(f'"{name}"' for name in names.values())
        raise Refusal(f"The sequences are of several scenarios: {listed}. Pass one at a time.")
    if repeated := [id for id, count in Counter(one.id for one in records).items() if count > 1]:
        raise Refusal(f'Two sequences have the id "{repeated[0]}". Read their files in one call.')
