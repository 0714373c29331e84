"""A review as it stands: its history, its stored version and its working script."""

from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property

from acquisition.corpus.records import StepKey
from acquisition.models import Scenario
from acquisition.services.sequences import Texts, texts_by_scenario
from alignment.decisions.erasure import Stays, outliving, script_with, statements_with
from alignment.decisions.working import Working
from alignment.models import Branch, Decision, ScriptVersion
from alignment.script.packing import unpack
from alignment.script.structure import Script
from alignment.services.history import ScriptHistory, load_history, shared_histories
from loomcore.messages.refusal import Refusal
from loomcore.services.log import Log


@dataclass(frozen=True)
class Review:
    history: ScriptHistory
    version: ScriptVersion
    working: Working

    @property
    def state(self) -> int:
        """What an edit gives as `seen`."""
        return self.history.number

    @property
    def script(self) -> Script:
        return self.working.script

    @cached_property
    def labels(self) -> dict[str, str]:
        """Of participants and events, also those that edits since the version have removed."""
        scripts = self.working.base, self.script
        roles = {role.id: role.label for script in scripts for role in script.participants}
        return roles | {event.id: event.label for script in scripts for event in script.events}

    @property
    def log(self) -> Log[Decision]:
        return Log(self.version.scenario.decisions, self.history, self._name_of)

    def _name_of(self, touched: StepKey | str) -> str:
        if isinstance(touched, StepKey):
            return f"the {touched}"
        return f'"{self.labels[touched]}"' if touched in self.labels else touched

    @property
    def ids(self) -> list[str]:
        base = self.working.base
        return [*(event.id for event in base.events), *(role.id for role in base.participants)]


def load_review(
    scenario: Scenario, branch: Branch | None = None, *, until: int | None = None
) -> Review | None:
    """The shared review or an independent pass, now or at an earlier decision."""
    history = load_history(scenario, branch)
    history = history if until is None else history.until(until)
    # A version that was stored after the history was read is left for the next call.
    versions = scenario.versions.filter(decision_number__lte=history.number)
    if not (version := branch.base if branch else versions.first()):
        return None
    return _review(history, version, texts_by_scenario([scenario.pk])[scenario.pk])


def load_reviews(scenarios: Iterable[Scenario]) -> Iterator[Review]:
    """The shared reviews of those that have a script, in a fixed number of queries."""
    histories = shared_histories(ids := [scenario.pk for scenario in scenarios])
    stored = ScriptVersion.objects.select_related("scenario")
    versions = stored.in_bulk([history.latest_version_id for history in histories.values()])
    texts = texts_by_scenario(histories)
    for pk in filter(histories.__contains__, ids):
        yield _review(histories[pk], versions.pop(histories[pk].latest_version_id), texts.pop(pk))


def _review(history: ScriptHistory, version: ScriptVersion, texts: Texts) -> Review:
    script, stays = _load(version, texts)
    if stays:
        # Only these copies change: the nouns come back when their sequences are included again.
        for line in history.lines:
            line.statements = statements_with(stays, line.statements)
            line.reversal = statements_with(stays, line.reversal)
    in_base, in_force = history.rulings(version.decision_number, history.number)
    return Review(history, version, Working(script, in_base, in_force))


def require_review(scenario: Scenario, branch: Branch | None = None) -> Review:
    if review := load_review(scenario, branch):
        return review
    raise Refusal(f'"{scenario.name}" has no script yet. Align it first.')


def load_script(version: ScriptVersion) -> Script:
    return next(load_scripts([version]))


def load_scripts(versions: Collection[ScriptVersion]) -> Iterator[Script]:
    texts = texts_by_scenario({version.scenario_id for version in versions})
    return (_load(version, texts[version.scenario_id])[0] for version in versions)


def _load(version: ScriptVersion, texts: Texts) -> tuple[Script, Stays | None]:
    """The script of the included sequences and, if any are left out, which nouns stay."""
    stays = outliving(texts.left_out, texts.included.values()) if texts.left_out else None
    body = script_with(stays, version.body) if stays else version.body
    script = unpack(body, version.scenario.name, texts.included)
    return replace(script, provenance=version.provenance), stays
