"""The edits of tracks and scenes that a reviewer can ask for."""

from typing import Literal

from alignment.decisions.shapes import EditShape, SomeIds, Words
from loomcore.messages.wording import counted

SEQUENCE = "sequence "
"""Among the ids that a decision touches, a sequence's starts so."""


class MoveSequences(EditShape):
    """Moves sequences into a track, or with none into a new one."""

    kind: Literal["move_sequences"] = "move_sequences"
    sequences: SomeIds
    track: str | None = None
    label: Words | None = None


class Untrack(EditShape):
    """These sequences take no track. They stay in the script."""

    kind: Literal["untrack"] = "untrack"
    sequences: SomeIds


class RenameTrack(EditShape):
    """Gives a track a label. With none, it takes one from its steps again."""

    kind: Literal["rename_track"] = "rename_track"
    track: str
    label: Words | None


class MergeTracks(EditShape):
    """Makes one track of several. The first keeps its id and its label."""

    kind: Literal["merge_tracks"] = "merge_tracks"
    tracks: SomeIds


class RemoveTracks(EditShape):
    """These are no ways of doing the scenario. Their sequences then take no track."""

    kind: Literal["remove_tracks"] = "remove_tracks"
    tracks: SomeIds


class StartScene(EditShape):
    """A new scene starts at this event."""

    kind: Literal["start_scene"] = "start_scene"
    event: str
    label: Words | None = None


class MoveScene(EditShape):
    """The scene starts at this event, which is its own or one of the scene before it."""

    kind: Literal["move_scene"] = "move_scene"
    scene: str
    event: str


class RenameScene(EditShape):
    """Gives a scene a label. With none, it takes one from its events again."""

    kind: Literal["rename_scene"] = "rename_scene"
    scene: str
    label: Words | None


class JoinScene(EditShape):
    """The scene becomes part of the one before it."""

    kind: Literal["join_scene"] = "join_scene"
    scene: str


TrackEdit = MoveSequences | Untrack | RenameTrack | MergeTracks | RemoveTracks
SceneEdit = StartScene | MoveScene | RenameScene | JoinScene


def summary(edit: TrackEdit | SceneEdit) -> str:
    match edit:
        case MoveSequences():
            track = "a track" if edit.track else "a new track"
            return f"moved {counted(len(edit.sequences), 'sequence')} to {track}"
        case Untrack():
            return f"gave {counted(len(edit.sequences), 'sequence')} no track"
        case MergeTracks():
            return f"merged {len(edit.tracks)} tracks"
        case RemoveTracks():
            return f"removed {counted(len(edit.tracks), 'track')}"
    return {
        "rename_track": "renamed a track",
        "start_scene": "started a scene",
        "move_scene": "moved the start of a scene",
        "rename_scene": "renamed a scene",
        "join_scene": "joined two scenes",
    }[edit.kind]
