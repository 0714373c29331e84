"""Planning an edit of tracks into statements about sequences."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

from alignment.decisions.divisions import edits
from alignment.decisions.divisions.apply import with_divided_sequences
from alignment.decisions.divisions.division import Division, possible_members
from alignment.decisions.statements import Dissolve, Enrol, NamePart, Statement
from alignment.decisions.working import WorkingScript
from alignment.script.structure import Track
from loomcore.messages.refusal import Refusal


@dataclass(frozen=True)
class TrackPlanner:
    working: WorkingScript
    new_id: Callable[[str], str]

    def plan(self, edit: edits.TrackEdit) -> Iterator[Statement]:
        """Each track that changes or was never stated is stated whole, as it will be shown."""
        script, asked = self.working.script, list(self._asked(edit))
        before = Division.of(script, "track")
        after = Division.of(with_divided_sequences(script, before.then(asked)), "track")
        if isinstance(edit, edits.MoveSequences) and not (edit.track or after.names):
            raise Refusal(
                "A track that nearly every sequence takes tells nothing. Choose only the "
                "sequences that do it another way."
            )
        moved = {sequence for said in asked if isinstance(said, Enrol) for sequence in said.members}
        moved |= before.part_of.keys() - after.part_of.keys()
        changed = {division.part_of.get(one) for one in moved for division in (before, after)}
        changed |= after.names.keys() - self.working.decisions.tracks.names.keys()
        yield from (said for said in before.changes_to(after) if isinstance(said, Dissolve))
        yield from (NamePart("track", id, *x) for id, x in after.names.items() if id in changed)
        stated = moved | {sequence for sequence, id in after.homes.items() if id in changed}
        yield from after.enrolments(sorted(stated))

    def _asked(self, edit: edits.TrackEdit) -> Iterator[Statement]:
        match edit:
            case edits.MoveSequences(track=track, label=label):
                id = self._track(track).id if track else self.new_id("t")
                yield from [NamePart("track", id, label)] if label or not track else []
                yield Enrol("track", self._known(edit.sequences), id)
            case edits.Untrack():
                yield Enrol("track", self._known(edit.sequences), None)
            case edits.RenameTrack(track=id, label=label):
                yield NamePart("track", id, label)
                yield Enrol("track", self._track(id).sequences, id)
            case edits.MergeTracks():
                target, *others = map(self._track, edit.tracks)
                if not others:
                    raise Refusal("Choose two or more tracks to merge.")
                yield from (Enrol("track", other.sequences, target.id) for other in others)
            case edits.RemoveTracks():
                yield from (Enrol("track", self._track(id).sequences, None) for id in edit.tracks)

    def _known(self, sequences: list[str]) -> tuple[str, ...]:
        if missing := set(sequences) - possible_members(self.working.script, "track"):
            raise Refusal(
                f'The script has no sequence "{min(missing)}". Reload the page to see it as it is.'
            )
        return tuple(sequences)

    def _track(self, id: str) -> Track:
        if track := next((one for one in self.working.script.tracks if one.id == id), None):
            return track
        raise Refusal(f'The script has no track "{id}". Reload the page to see it as it is.')
