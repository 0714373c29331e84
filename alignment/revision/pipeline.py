"""Asking a chat model for its revision of a script."""

from collections import Counter
from collections.abc import Container, Iterator, Sequence
from dataclasses import replace

from acquisition.corpus.ids import find_contacts
from alignment.decisions.erasure import NounFilter
from alignment.decisions.working import WorkingScript
from alignment.induction.default.networks import networks_for
from alignment.induction.grouping import Problem
from alignment.induction.methods import MIN_SEQUENCES
from alignment.revision.checking import LIKELY_TOKENS, Checking
from alignment.revision.listing import MAX_TOKENS, list_wordings
from alignment.revision.regrouping import regrouping_prompt
from alignment.revision.ways import tracks_by_words
from alignment.revision.weighing import Views, sequences_of, weigh
from alignment.script.advice import REVISED_BY
from alignment.script.assembly import assemble
from alignment.script.labels import shorten
from alignment.script.scenes import with_scenes
from alignment.script.structure import Event, Participant, Script
from alignment.script.tracks import with_tracks
from alignment.script.withholding import withheld_sequences
from loomcore.chat.asking import Chat
from loomcore.language.arrays import one_thread
from loomcore.language.cues import Network
from loomcore.language.encoder import Encoder
from loomcore.language.steps.encoder import for_steps
from loomcore.messages.progress import Progress, no_progress, part_of
from loomcore.messages.refusal import Refusal


def ask_for_revision(
    working: WorkingScript,
    chat: Chat,
    encoder: Encoder,
    *,
    placing: Network | None = None,
    report: Progress = no_progress,
) -> Script:
    """The script as the model and the method see it together, with ids of its own.

    It may break reviewers' decisions. `Proposal` makes it obey them.
    """
    script, decisions = working.script, working.decisions
    withheld = withheld_sequences(script)
    hidden = {key for key in working.places if key.sequence in withheld} | decisions.left_out
    _check(script, withheld)
    listing = list_wordings(script, hidden)
    first = regrouping_prompt(script, listing, working.recognised)
    later = min(LIKELY_TOKENS, 1_000 + first.tokens * LIKELY_TOKENS // MAX_TOKENS)
    (said,) = chat.ask([first], later=later, report=part_of(report, 0, 0.5))

    sequences = sequences_of(script)
    encoder = for_steps(encoder, script.language)
    problem = Problem(sequences, encoder, report=part_of(report, 0.5, 0.6))
    with one_thread():
        views = weigh(problem, script, listing, said, placing or networks_for(encoder).placing)
    roles = list(_shown_roles(script, withheld))
    draft = assemble(script.scenario, *views.placed())
    checking = Checking(draft, views, hidden, decisions.group_of, roles)
    (check,) = chat.ask([checking.prompt()], report=part_of(report, 0.6, 0.95))

    revised = _assembled(script, views.checked(check.answers))
    revised = with_tracks(revised, tracks_by_words(said.ways, sequences))
    return replace(
        with_scenes(revised, check.scenes),
        participants=_participants(script.participants, check.participants, checking.shown_nouns),
        provenance={REVISED_BY: chat.model},
    )


def _check(script: Script, withheld: set[str]) -> None:
    if len(script.sequence_ids - withheld) < MIN_SEQUENCES or not script.events:
        raise Refusal(
            f'"{script.scenario}" has too little to revise. It needs an event, and two sequences '
            "that hold no contact details."
        )


def _shown_roles(script: Script, withheld: Container[str]) -> Iterator[Participant]:
    steps = [step for step, _ in script.placements()]
    gone = (step.text for step in steps if step.sequence in withheld)
    nouns = NounFilter(gone, (step.text for step in steps if step.sequence not in withheld))
    for role in script.participants:
        shown = (noun for noun in role.nouns if nouns.keeps(noun) and not find_contacts(noun))
        yield replace(role, nouns=tuple(shown))


def _assembled(old: Script, views: Views) -> Script:
    """A step's second event goes where most of that event has gone, and so does a missing label."""
    events, unassigned = views.placed()
    homes = {key: event.id for event in events for key in event.keys}
    heirs = {
        event.id: went.most_common(1)[0][0]
        for event in old.events
        if (went := Counter(filter(None, map(homes.get, event.keys))))
    }
    seconds = {step.key: heirs.get(step.also) for step, _ in old.placements() if step.also}

    def completed(event: Event) -> Event:
        steps = tuple(
            replace(step, also=also)
            if (also := seconds.get(step.key, event.id)) != event.id
            else step
            for step in event.descriptions
        )
        if event.label:
            return replace(event, descriptions=steps)
        return Event(event.id, shorten(steps[0].text), steps, label_source=steps[0].key)

    return assemble(old.scenario, list(map(completed, events)), unassigned)


def _participants(
    old: Sequence[Participant], given: Sequence[Participant], shown: set[str]
) -> tuple[Participant, ...]:
    """The model's participants. A noun that it didn't see follows its old participant's first."""
    if not given:
        return tuple(replace(role, events=()) for role in old)
    roles = {role.id: role for role in given}
    homes = {noun: role.id for role in given for noun in role.nouns}
    for role in old:
        if unseen := tuple(noun for noun in role.nouns if noun not in shown):
            id = next(filter(None, map(homes.get, role.nouns)), f"kept-{role.id}")
            heir = roles.get(id, Participant(id, role.label, ()))
            roles[id] = replace(heir, nouns=heir.nouns + unseen)
    return tuple(roles.values())
