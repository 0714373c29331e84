"""Loading a review: a scenario's history, its stored version and its working script."""

from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property

from django.db.models import QuerySet

from acquisition.corpus.records import StepKey
from acquisition.models import Scenario
from acquisition.services.sequences import Texts, texts_by_scenario
from alignment.decisions.erasure import NounFilter
from alignment.decisions.in_force import Decisions
from alignment.decisions.working import WorkingScript
from alignment.models import Branch, Decision, ScriptVersion
from alignment.script.assembly import fixed_orders
from alignment.script.packing import unpack
from alignment.script.participation import with_participants
from alignment.script.structure import Script
from alignment.services.checkpoints import Replay, load_decisions
from alignment.services.history import ScriptHistory, load_history, shared_histories, visible_lines
from loomcore.messages.refusal import Refusal
from loomcore.services.log import Log


@dataclass(frozen=True)
class Review:
    """The shared script or an independent pass, as it was when it was loaded."""

    replay: Replay
    working: WorkingScript

    @property
    def history(self) -> ScriptHistory:
        return self.replay.history

    @property
    def version(self) -> ScriptVersion:
        return self.replay.version

    @property
    def state(self) -> int:
        """The number of the latest line, which an edit gives as `seen`."""
        return self.history.number

    @property
    def script(self) -> Script:
        return self.working.script

    @cached_property
    def labels(self) -> dict[str, str]:
        """The labels of all that has an id, also of what edits have removed."""
        scripts = self.working.base, self.script
        kinds = (kind for x in scripts for kind in (x.tracks, x.scenes, x.participants, x.events))
        return {one.id: one.label for kind in kinds for one in kind}

    @property
    def lines(self) -> QuerySet[Decision]:
        """The history's rows, the latest first. Slice it before reading."""
        lines = visible_lines(self.version.scenario, self.history.branch)
        return (
            lines.filter(number__lte=self.state).defer("edit", "statements", "reversal").reverse()
        )

    @property
    def log(self) -> Log[Decision]:
        return Log(self.version.scenario.decisions, self.history, self._name_of)

    def _name_of(self, touched: StepKey | str) -> str:
        if isinstance(touched, StepKey):
            return f"the {touched}"
        return f'"{self.labels[touched]}"' if touched in self.labels else touched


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
    replay = _replay(history, version, texts_by_scenario([scenario.pk])[scenario.pk])
    return review_of(replay)


def require_review(scenario: Scenario, branch: Branch | None = None) -> Review:
    if review := load_review(scenario, branch):
        return review
    raise Refusal(f'"{scenario.name}" has no script yet. Align it first.')


def load_reviews(scenarios: Iterable[Scenario]) -> Iterator[Review]:
    """The shared reviews of the scenarios that have a script, in a fixed number of queries."""
    histories = shared_histories(ids := [scenario.pk for scenario in scenarios])
    stored = ScriptVersion.objects.select_related("scenario")
    versions = stored.in_bulk([history.latest_version_id for history in histories.values()])
    texts = texts_by_scenario(histories)
    replays = [
        _replay(histories[pk], versions[histories[pk].latest_version_id], texts[pk])
        for pk in filter(histories.__contains__, ids)
    ]
    return map(_review, replays, load_decisions(replays))


def review_of(replay: Replay) -> Review:
    return _review(replay, *load_decisions([replay]))


def load_script(version: ScriptVersion) -> Script:
    """The script of one stored version, without the sequences that are left out."""
    texts = texts_by_scenario([version.scenario_id])[version.scenario_id]
    if not _is_from_early_release(version):
        return _unpack(version, texts)[0]
    history = load_history(version.scenario).until(version.decision_number)
    return review_of(_replay(history, version, texts)).script


def load_scripts(versions: Collection[ScriptVersion]) -> Iterator[Script]:
    """Loads many versions in two queries. Those of early releases come without fixed orders."""
    texts = texts_by_scenario({version.scenario_id for version in versions})
    return (_unpack(version, texts[version.scenario_id])[0] for version in versions)


def _replay(history: ScriptHistory, version: ScriptVersion, texts: Texts) -> Replay:
    script, nouns = _unpack(version, texts)
    return Replay(history, version, script, texts, nouns)


def _review(replay: Replay, decisions: Decisions) -> Review:
    base = replay.base
    if _is_from_early_release(replay.version):
        stored = replace(replay, history=replay.history.until(replay.version.decision_number))
        obeyed = load_decisions([stored])[0] if replay.is_edited else decisions
        orders = obeyed.ordered({key for event in base.events for key in event.keys})
        base = replace(base, fixed_orders=fixed_orders(base.events, orders))
    return Review(replay, WorkingScript(base, decisions, replay.is_edited))


def _unpack(version: ScriptVersion, texts: Texts) -> tuple[Script, NounFilter | None]:
    """The script of the included sequences and, if any are left out, the filter for their nouns.

    Only these copies are filtered, so the nouns come back when their sequences do.
    """
    nouns = NounFilter(texts.left_out, texts.included.values()) if texts.left_out else None
    body = nouns.script(version.body) if nouns else version.body
    script = unpack(body, version.scenario.name, texts.included)
    if _is_from_early_release(version):
        # Early releases put participants in events by the start of a word: "car" in "cart".
        script = with_participants(script, script.participants, script.noun_uses)
    return replace(script, provenance=version.provenance), nouns


def _is_from_early_release(version: ScriptVersion) -> bool:
    """Early releases stored no fixed orders. A first version has no decisions to make up for."""
    return "fixed_orders" not in version.body and version.number > 1
