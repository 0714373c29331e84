"""Planning an edit of scenes into statements about events."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

from alignment.decisions.divisions import edits
from alignment.decisions.divisions.division import Division
from alignment.decisions.statements import Dissolve, Enrol, NamePart, Statement
from alignment.decisions.working import WorkingScript
from alignment.script.structure import Event, Scene
from loomcore.messages.refusal import Refusal


@dataclass(frozen=True)
class ScenePlanner:
    working: WorkingScript
    new_id: Callable[[str], str]

    def plan(self, edit: edits.SceneEdit) -> Iterator[Statement]:
        match edit:
            case edits.RenameScene(scene=id, label=label):
                yield NamePart("scene", self._scene(id).id, label)
                return
            case edits.StartScene():
                asked = self._start(self.working.event(edit.event), edit.label)
            case edits.MoveScene():
                asked = self._move(self._scene(edit.scene), self.working.event(edit.event))
            case edits.JoinScene():
                asked = self._join(self._scene(edit.scene))
        yield from self._strays()
        yield from asked

    def _strays(self) -> Iterator[Statement]:
        """States the scene of each event that is new, or that a change of order took to another.

        Otherwise these could pull the cut away from where the reviewer puts it, or bring back a
        scene that has lost its events.
        """
        stated = Division.of(self.working.base, "scene").then(self.working.decisions.pending)
        shown = Division.of(self.working.script, "scene")
        yield from (Dissolve("scene", id, None) for id in stated.names if id not in shown.names)
        yield from shown.enrolments(sorted(dict(shown.homes.items() - stated.homes.items())))

    def _start(self, event: Event, label: str | None) -> Iterator[Statement]:
        script = self.working.script
        runs = [scene.events for scene in script.scenes] or [tuple(e.id for e in script.events)]
        run = next(run for run in runs if event.id in run)
        if not (start := run.index(event.id)):
            raise Refusal(f'"{event.label}" starts a scene or the script. Choose a later event.')
        if not script.scenes:
            yield from self._new_scene(run[:start], None)
        yield from self._new_scene(run[start:], label)

    def _new_scene(self, events: tuple[str, ...], label: str | None) -> Iterator[Statement]:
        yield NamePart("scene", id := self.new_id("s"), label)
        yield Enrol("scene", events, id)

    def _move(self, scene: Scene, event: Event) -> Iterator[Statement]:
        previous = self._previous(scene)
        both = previous.events + scene.events
        if event.id not in both[1:]:
            raise Refusal(
                f'"{scene.label}" can start at one of its own events, or at one of '
                f'"{previous.label}" but the first.'
            )
        yield Enrol("scene", both[: both.index(event.id)], previous.id)
        yield Enrol("scene", both[both.index(event.id) :], scene.id)

    def _join(self, scene: Scene) -> Iterator[Statement]:
        previous = self._previous(scene)
        yield Enrol("scene", scene.events, previous.id)
        yield Dissolve("scene", scene.id, previous.id)
        if len(self.working.script.scenes) == 2:
            # One scene would be the whole script.
            yield Dissolve("scene", previous.id, None)

    def _previous(self, scene: Scene) -> Scene:
        scenes = self.working.script.scenes
        if scene is scenes[0]:
            raise Refusal(f'"{scene.label}" is the first scene. Choose a later one.')
        return scenes[scenes.index(scene) - 1]

    def _scene(self, id: str) -> Scene:
        if scene := next((one for one in self.working.script.scenes if one.id == id), None):
            return scene
        raise Refusal(f'The script has no scene "{id}". Reload the page to see it as it is.')
