// The edits of scenes, and the commands that offer them.

import { askText, choose } from "../../loomcore/review/dialogs.js";
import { counted } from "../../loomcore/review/dom.js";
import { edit } from "./requests.js";
import { selectedEvents, state } from "./state.js";

export const sceneById = (id) => state.script.scenes.find((scene) => scene.id === id);
const previous = (scene) => state.script.scenes[state.script.scenes.indexOf(scene) - 1];
const sceneOf = (id) => (script) => ({ scenes: [script.byId.get(id)?.scene?.id] });

/** The ids of the events to which the scene's start can move. Each scene keeps an event. */
export const otherStarts = (scene) =>
  previous(scene) ? [...previous(scene).events.slice(1), ...scene.events.slice(1)] : [];

export const moveScene = (scene, event) =>
  edit({ kind: "move_scene", scene: scene.id, event }, sceneOf(event));

export const renameScene = (scene) =>
  askText("Rename the scene", {
    value: scene.label,
    action: "Rename",
    ifEmpty: "Empty: take a label from its events",
    store: (label) =>
      label === scene.label ||
      edit({ kind: "rename_scene", scene: scene.id, label: label.trim() || null }),
  });

const startScene = (event) =>
  askText(`Start a scene at "${event.label}"`, {
    action: "Start",
    ifEmpty: "Its label. Empty: take one from its events",
    store: (label) =>
      edit(
        { kind: "start_scene", event: event.id, label: label.trim() || null },
        sceneOf(event.id),
      ),
  });

const join = (scene) => edit({ kind: "join_scene", scene: scene.id }, sceneOf(scene.events[0]));

export function sceneCommands() {
  if (state.scenes.length === 1) return ["1 scene", forScene(sceneById(state.scenes[0]))];
  if (state.events.length === 1) return ["1 event", forEvent(selectedEvents()[0])];
  return ["Select one scene or event", []];
}

const forScene = (scene) => [
  otherStarts(scene).length > 0 && ["m", "Move its start", () => askStart(scene)],
  ["r", "Rename", () => renameScene(scene)],
  previous(scene) && ["x", "Join to the one before", () => join(scene)],
];

function forEvent(event) {
  const { scenes, events } = state.script;
  if (event.scene?.events[0] === event.id) return forScene(event.scene);
  const movable = scenes.filter((scene) => otherStarts(scene).includes(event.id));
  return [
    event !== events[0] && ["n", "New scene from here", () => startScene(event)],
    movable.length > 0 && ["m", "Move a start here", () => askScene(movable, event)],
  ];
}

async function askStart(scene) {
  const option = (id) => {
    const { label, scene: own } = state.script.byId.get(id);
    return { label, hint: own === scene ? "later" : "earlier", value: id };
  };
  const event = await choose(`Start "${scene.label}" at`, otherStarts(scene).map(option));
  if (event) moveScene(scene, event);
}

async function askScene(scenes, event) {
  const option = (scene) => ({
    label: scene.label,
    hint: counted(scene.events.length, "event"),
    value: scene,
  });
  const scene = await choose(`Which scene starts at "${event.label}"?`, scenes.map(option));
  if (scene) moveScene(scene, event.id);
}
