"""The Python API of the stored project."""

import os
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from acquisition.services.erasure import WAIT_SECONDS
from loomcore.messages.progress import Progress, no_progress
from loomcore.messages.refusal import Refusal
from scriptloom.operations.home import home_path
from scriptloom.operations.project import open_project

if TYPE_CHECKING:
    from pandas import DataFrame

    from acquisition.formats.report import ImportReport
    from acquisition.services.erasure.people import Erasure
    from alignment.scores.results import Scores
    from alignment.script.structure import Script
    from loomcore.models import ChatRun
    from prediction.generator.consensus import Draft
    from prediction.generator.generator import Generator
    from prediction.predictors.interface import Predictor
    from prediction.queries.forecast import Forecast
    from scriptloom.library.norms import Norms

FilePath = str | os.PathLike[str]


class Project:
    """The project in `home`, or else in SCRIPTLOOM_HOME. A process can open one.

    Jobs run on a worker if there is one, and otherwise here.
    """

    def __init__(self, home: FilePath | None = None) -> None:
        from django.conf import settings

        wanted = Path(home).expanduser().absolute() if home else home_path()
        if settings.configured and wanted != settings.HOME:
            raise Refusal(f"This process has opened {settings.HOME}. Start another for {wanted}.")
        os.environ["SCRIPTLOOM_HOME"] = str(wanted)
        os.environ["DJANGO_ALLOW_ASYNC_UNSAFE"] = "1"  # Notebooks run cells in an event loop.
        open_project()

    def import_files(
        self,
        *paths: "FilePath | DataFrame",
        scenario: str | None = None,
        columns: Mapping[str, str] | None = None,
        variables: Sequence[str] = (),
        stories: bool = False,
        encoding: str | None = None,
        consent_values: Sequence[str] = (),
        dry_run: bool = False,
    ) -> "ImportReport":
        """Import files as `scriptloom import` does, or DataFrames of steps.

        `columns` gives roles by title, and `variables` names the columns to keep.
        """
        from acquisition.formats.reading import SUFFIXES, ReadOptions
        from acquisition.services.imports.files import import_sources
        from loomcore.files.frames import paths_and_tables
        from loomcore.files.sources import read_sources

        reading = ReadOptions(scenario, columns or {}, stories, encoding, consent_values, variables)
        files, tables = paths_and_tables(paths)
        sources = read_sources(files, SUFFIXES)
        return import_sources(sources, reading, tables=tables, dry_run=dry_run)

    def add_variables(
        self,
        table: "FilePath | DataFrame",
        variables: Sequence[str],
        *,
        id_column: str = "",
        scenario: str | None = None,
        shown_ids: bool = False,
        encoding: str | None = None,
        dry_run: bool = False,
    ) -> "ImportReport":
        """Join these columns to the stored texts by id, as `scriptloom variables add` does."""
        from acquisition.services.imports.joins import JoinOptions, join_variables

        joining = JoinOptions(variables, id_column, scenario, shown_ids, encoding)
        return join_variables(table, joining, dry_run=dry_run)

    def variables(self, scenario: str) -> Mapping[str, Mapping[str, str]]:
        """Return the values of each included sequence, by its id and the variable's name."""
        from acquisition.services.scenarios import find_scenarios
        from acquisition.services.variables import load_variables

        return load_variables(find_scenarios([scenario])[0])

    def delete_variable(self, name: str, *scenarios: str) -> str:
        """Delete a variable from these scenarios, or from all, and say what went."""
        from acquisition.services.scenarios import find_scenarios
        from acquisition.services.variables import delete_variable

        return delete_variable(name, find_scenarios(scenarios) if scenarios else [])

    def erase(
        self,
        person: str | None = None,
        *,
        sequence: str | None = None,
        story: str | None = None,
        scenario: str | None = None,
        everything: bool = False,
        wait: float = WAIT_SECONDS,
    ) -> "Erasure":
        """Erase a person for good, as `scriptloom erase` does. `everything` is its `--all`."""
        from acquisition.services.erasure.people import erase
        from acquisition.services.erasure.traces import find_person, list_traces
        from loomcore.storage.copies import copies_out_of_reach

        certain, possible = find_person(person, sequence, story, scenario, everything=everything)
        others = "; ".join(list_traces(possible))
        if not certain:
            raise Refusal(
                f'Nothing was erased, as "{person}" may be the id of several people: {others}. '
                "Give `scenario`, `sequence` or `story`, or `everything=True` if all are theirs."
            )
        (erasure := erase(*certain)).wait(wait)
        if others:
            erasure.notes.append(f"These have the same id, and stay: {others}.")
        erasure.notes.append(f"Erasure can't reach: {'; '.join(copies_out_of_reach())}.")
        erasure.require_finished(str(erasure))
        return erasure

    def align(
        self,
        scenario: str,
        *,
        method: str | None = None,
        granularity: float | None = None,
        language: str | None = None,
    ) -> "Script":
        """Align a scenario, wait for the job, and return the script.

        A `language` becomes the scenario's, and "auto" leaves it to the campaigns and the answers.
        """
        from acquisition.services.scenarios import find_scenarios
        from alignment.services.alignments import request_alignment
        from loomcore.jobs.outcomes import outcome_of

        (found,) = find_scenarios([scenario])
        outcome_of(
            request_alignment(found, method=method, granularity=granularity, language=language)
        )
        return self.script(scenario)

    def revise(
        self,
        scenario: str,
        *,
        by_hand: FilePath | None = None,
        replied_by: str = "",
        accept: bool = False,
    ) -> "Script":
        """Ask a chat model for a proposal, and return the script as it would make it.

        The project's script changes only with `accept`, or when a reviewer accepts the proposal.
        """
        from acquisition.services.scenarios import find_scenarios
        from alignment.services import proposals

        (found,) = find_scenarios([scenario])
        _complete(lambda: proposals.start_revision(found), by_hand, replied_by)
        if accept:
            proposals.accept(found, None)
        return proposals.script_if_accepted(found)

    def script(self, scenario: str) -> "Script":
        """Return the script as it stands, with the reviewers' edits."""
        from acquisition.services.scenarios import find_scenarios
        from alignment.services.reviews import require_review

        return require_review(find_scenarios([scenario])[0]).script

    def norms(self, scenario: str, *, by: str | None = None, stability: bool = False) -> "Norms":
        """Return the norms of the script as it stands, with its variables and ratings."""
        from acquisition.services.scenarios import find_scenarios
        from alignment.services.norms import current_norms
        from alignment.services.stability import measure_and_wait
        from loomcore.storage.copies import note_copy
        from scriptloom.library.norms import Norms

        (found,) = find_scenarios([scenario])
        if stability:
            measure_and_wait(found, no_progress)
        return Norms(current_norms(found, by), partial(note_copy, "Export"))

    def score(
        self,
        scenario: str,
        *paths: FilePath,
        version: int | None = None,
        columns: Mapping[str, str] | None = None,
        variables: Sequence[str] = (),
        encoding: str | None = None,
        consent_values: Sequence[str] = (),
        any_scenario: bool = False,
    ) -> "Scores":
        """Add the people in these files, and return everyone's scores against the scenario's norm.

        The first call pins the norm: `version`, or else the approved one, or else the script as it
        is. Only another `version` moves it. Reviewers' corrections apply. It is no diagnosis.
        Files that name another scenario are refused, unless `any_scenario` is set.
        """
        from acquisition.formats.reading import ReadOptions
        from scriptloom.library.scores import score_stored

        reading = ReadOptions(None, columns or {}, False, encoding, consent_values, variables)
        return score_stored(scenario, paths, version, reading, any_scenario=any_scenario)

    def label_mentions(
        self, scenario: str, *, by_hand: FilePath | None = None, replied_by: str = ""
    ) -> str:
        """Map new stories, have a chat model decide the doubtful mentions, and say what it did."""
        from acquisition.services.scenarios import find_scenarios
        from loomcore.chat.asking import endpoint_unless
        from loomcore.jobs.outcomes import outcome_of
        from textmapping.services.mappings import request_mapping
        from textmapping.services.model_labels import NothingToAsk, start_labelling

        endpoint_unless(by_hand is not None, replied_by)  # It refuses before the mapping starts.
        (found,) = find_scenarios([scenario])
        outcome_of(request_mapping(found, again=False))
        try:
            return _complete(lambda: start_labelling(found), by_hand, replied_by)
        except NothingToAsk as nothing:
            return str(nothing)

    def train_predictor(
        self, model: str = "default", *, sources: Sequence[str] = (), seed: int = 0
    ) -> "Predictor":
        """Train a predictor. `sources` are among "stories", "mapped" and "sequences", or all."""
        from loomcore.jobs.outcomes import outcome_of
        from prediction.services.predictors import request_training

        chosen = [sources] if isinstance(sources, str) else sources
        outcome_of(request_training(model, chosen, seed=seed))
        return self.predictor(model)

    def predictor(self, model: str | None = None) -> "Predictor":
        """Load a predictor. With no name, it is the default model, or else the newest."""
        from prediction.services.forecasts import loaded_predictor

        return loaded_predictor(model)

    def predict(
        self, text: str, model: str | None = None, *, top: int = 10, protagonist: str | None = None
    ) -> "Forecast":
        """Rank the likely events where the text has `___`, or else after its end."""
        from prediction.services.forecasts import predict

        return predict(text, model, top, protagonist)

    def fine_tune(
        self, *, leave_out: Sequence[str] = (), progress: Progress = no_progress, **settings: Any
    ) -> "Generator":
        """Fine-tune the project's generator. `settings` are those of `scriptloom.fine_tune`."""
        from acquisition.services.scenarios import find_scenarios
        from loomcore.jobs.outcomes import outcome_of
        from prediction.generator.settings import Training
        from prediction.services.generators import request_fine_tuning

        unwanted = find_scenarios(leave_out) if leave_out else []
        how = Training(str(settings.pop("base", Training.base)), **settings)
        outcome_of(request_fine_tuning(how, unwanted), progress)
        return self.generator()

    def generator(self) -> "Generator":
        from prediction.generator.generator import Generator
        from prediction.services.generators import require_generator

        return Generator(require_generator().folder)

    def draft(
        self,
        scenario: str,
        *,
        llm: bool = False,
        by_hand: FilePath | None = None,
        replied_by: str = "",
        progress: Progress = no_progress,
        **settings: int,
    ) -> "Draft":
        """Draft a script and store it. `settings` are `count`, `samples` and `seed`.

        With `llm` or `by_hand` a chat model writes it, and otherwise the project's own model.
        """
        from loomcore.jobs.outcomes import outcome_of
        from prediction.formats.step_lists import scenario_name
        from prediction.services.chat_drafts import start_drafting
        from prediction.services.drafts import find_draft, load_draft, request_draft

        if llm or by_hand is not None:
            _complete(lambda: start_drafting(scenario, **settings), by_hand, replied_by)
        else:
            outcome_of(request_draft(scenario, **settings), progress)
        return load_draft(find_draft(scenario_name(scenario)))

    def export(self, format: str, folder: FilePath, *scenarios: str) -> list[Path]:
        """Write these scenarios, or all, in a format of `scriptloom export`."""
        from acquisition.services.scenarios import find_scenarios
        from scriptloom.exports import export

        return export(format, find_scenarios(scenarios), Path(folder))

    def release(self, version: str, folder: FilePath, *scenarios: str, **details: Any) -> Path:
        """Build a release and copy it to the folder.

        `details` are `title`, `authors`, `licence`, `description` and `seed`. It holds only the
        named `variables`, and values that few people share only with `allow_rare=True`.
        """
        from acquisition.services.scenarios import find_scenarios
        from loomcore.jobs.outcomes import outcome_of
        from scriptloom.services.releases import copy_bundle, find_release, request_release

        chosen = find_scenarios(scenarios) if scenarios else []
        outcome_of(request_release(version, chosen, **details))
        return copy_bundle(find_release(version), Path(folder))


def _complete(start: Callable[[], "ChatRun"], by_hand: FilePath | None, replied_by: str) -> str:
    from loomcore.services.chat_callers import complete

    return complete(start, None if by_hand is None else Path(by_hand), model=replied_by)
