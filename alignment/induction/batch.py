"""Reading files of steps and links, and inducing a script for each of their scenarios."""

from collections.abc import Generator, Sequence
from itertools import groupby
from pathlib import Path
from statistics import fmean

from acquisition.corpus.cleaning import name_key
from acquisition.corpus.contents import Corpus, ScenarioCorpus
from acquisition.corpus.records import is_model_written
from acquisition.formats.reading import ReadOptions, read_corpus
from alignment.induction.grouping import usable_links
from alignment.induction.methods import MIN_SEQUENCES, load_method
from alignment.induction.pipeline import induce_script
from alignment.script.structure import Script
from loomcore.language.arrays import one_thread
from loomcore.language.encoder import load_encoder
from loomcore.messages.progress import Progress
from loomcore.messages.refusal import Refusal
from loomcore.messages.wording import counted
from loomcore.runtime.threads import on_all_cores

MAX_STEPS_SIDE_BY_SIDE = 3000


def read_inputs(
    files: Sequence[Path],
    link_files: Sequence[Path],
    reading: ReadOptions,
    *,
    with_model_written: bool = False,
) -> Corpus:
    """Reads the scenarios that have sequences, and checks them before any work starts."""
    corpus = read_corpus(files, reading)
    if not (scenarios := [found for found in corpus.scenarios if found.sequences_by_id]):
        raise Refusal(f"{files[0]}: It holds no sequences. Name a file of steps.")
    if not with_model_written and (left_out := sum(map(_leave_out_model_written, scenarios))):
        sequences = counted(left_out, "model-written sequence")
        corpus.notes.append(f"Left out {sequences}. To count all, add --with-model-written.")
    for found in scenarios:
        if len(found.sequences_by_id) < MIN_SEQUENCES:
            raise found.place.refusal(
                f'The scenario "{found.name}" has only one sequence, and aligning needs at least '
                "two. Add more, or pick another scenario with --scenario."
            )
    given = sum(len(found.links) for found in corpus.scenarios)
    by_name = {name_key(found.name): found for found in scenarios}
    for path in link_files:
        options = ReadOptions(reading.scenario, encoding=reading.encoding)
        linked = [found for found in read_corpus([path], options).scenarios if found.links]
        if not linked:
            raise Refusal(f"{path}: It holds no links. Check its columns against the docs.")
        for found in linked:
            given += len(found.links)
            if target := by_name.get(name_key(found.name)):
                target.links += found.links
    usable = sum(len(usable_links(found.links, found.sequences)) for found in scenarios if given)
    skipped = [f"Skipped {counted(given - usable, 'link')} to unknown steps."]
    return Corpus(scenarios, corpus.notes + (skipped if given > usable else []))


def _leave_out_model_written(found: ScenarioCorpus) -> int:
    """Drops the model-written sequences and counts them, unless the scenario has no others."""
    every = found.sequences_by_id
    by_people = {name: one for name, one in every.items() if not is_model_written(name)}
    if len(by_people) == 1 < len(every):
        raise found.place.refusal(
            f'All but one of the sequences of "{found.name}" are model-written. Add more of '
            "people's, or add --with-model-written."
        )
    found.sequences_by_id = by_people or every
    return len(every) - len(found.sequences_by_id)


def induce_each(
    corpus: Corpus, method: str, granularity: float, report: Progress, language: str | None = None
) -> Generator[Script, None, None]:
    """Yields the scripts in the scenarios' order, while the cores work on the next ones."""
    load_method(method)  # The limit on threads reaches only the libraries that are loaded.
    encoder, done = load_encoder(), [0.0] * len(corpus.scenarios)

    def induce(index: int) -> Script:
        found = corpus.scenarios[index]

        def report_part(share: float, stage: str) -> None:
            done[index] = share
            report(fmean(done), f"{found.name}: {stage}")

        script = induce_script(
            found.sequences,
            encoder,
            method=method,
            granularity=granularity,
            links=found.links,
            language=language,
            report=report_part,
        )
        done[index] = 1
        return script

    def may_share_cores(index: int) -> bool:
        """The other methods share one WordNet reader, and a large scenario fills the cores."""
        steps = sum(len(one.steps) for one in corpus.scenarios[index].sequences)
        return method == "default" and steps <= MAX_STEPS_SIDE_BY_SIDE

    with one_thread():
        for side_by_side, run in groupby(range(len(done)), may_share_cores):
            yield from (on_all_cores if side_by_side else map)(induce, list(run))
