// The toolbar and the keyboard, which offer the same commands.

import { showKeys } from "../../loomcore/review/dialogs.js";
import { fill, h, isTyping } from "../../loomcore/review/dom.js";
import { inTurn, isPilingUp } from "../../loomcore/review/queue.js";
import { commands } from "./commands.js";
import { redo, undo } from "./requests.js";
import { walkEvents, walkSteps } from "./selection.js";
import { select, set, state } from "./state.js";

const VIEWING_KEYS = [
  ["1 to 6", "Graph, events, table, participants, tracks, scenes"],
  ["← →  or  h l", "Previous and next event, participant, track or scene"],
  ["↑ ↓  or  k j", "Previous and next wording, noun or sequence, or event of a scene"],
  ["Shift", "With those keys or a click: select more. So does Ctrl with a click"],
  ["/", "Search. Enter leaves the field, and f then selects all that was found"],
  ["Esc", "Select nothing"],
];
const EDITING_KEYS = [
  ["m", "Move steps, sequences or a scene's start, or merge events or tracks. So does dragging"],
  ["n", "Make a new event of the steps or a track of the sequences, or start a scene"],
  ["s", "Split an event, starting from a proposal"],
  ["r", "Rename. So does a double click"],
  ["a", "Give a step that holds two events its second one"],
  ["o", "Fix, reverse or remove the order of two events"],
  ["x", "Not part of the script, or of a track. Joins a scene to the one before"],
  ["c", "Confirm, and go on to the next"],
  ["z  ⇧z", "Undo and redo, also with Ctrl"],
];
const WALKS = {
  arrowleft: [walkEvents, -1],
  h: [walkEvents, -1],
  arrowright: [walkEvents, 1],
  l: [walkEvents, 1],
  arrowup: [walkSteps, -1],
  k: [walkSteps, -1],
  arrowdown: [walkSteps, 1],
  j: [walkSteps, 1],
};

const showHelp = () => showKeys([...VIEWING_KEYS, ...(state.script.mayEdit ? EDITING_KEYS : [])]);

/** The command is looked up in its turn, so that it acts on what the edits before it leave. */
const commandOf = (key) => () => commands().list.find(([own]) => own === key)?.[2]();

export function drawToolbar() {
  const { subject, list } = commands();
  const { script } = state;
  const history = (summary) => ({ disabled: !summary, title: summary, "data-repeats": true });
  fill(
    document.getElementById("toolbar"),
    h("span.subject", {}, script.mayEdit ? subject : "You can look, but not edit"),
    list.map(([key, title]) => button(key, title, commandOf(key))),
    h("span.spacer"),
    script.mayEdit && [
      button("z", "Undo", undo, history(script.undo)),
      button("⇧z", "Redo", redo, history(script.redo)),
    ],
    button("?", "Keys", showHelp, { class: "help" }),
  );
}

function button(key, title, action, properties = {}) {
  const hint = h("kbd", { "aria-hidden": "true" }, key);
  return h("button.button", { ...properties, onclick: () => inTurn(action) }, title, hint);
}

export function listenToKeys(views) {
  document.addEventListener("keydown", (press) => {
    const movesSlider = press.target.type === "range" && press.key.startsWith("Arrow");
    const action = !(isTyping(press) || movesSlider || press.altKey) && actionFor(press, views);
    if (!action) return;
    press.preventDefault();
    // The search can't wait for its turn, or the searched words would run as commands.
    if (action === search) search();
    else if (!isPilingUp(press)) inTurn(action);
  });
}

const search = () => document.getElementById("search").select();

function actionFor({ key, shiftKey, ctrlKey, metaKey }, views) {
  const letter = key.toLowerCase();
  if (letter === "z") return state.script.mayEdit && (shiftKey ? redo : undo);
  if (ctrlKey || metaKey) return null;
  if (WALKS[letter]) return () => WALKS[letter][0](WALKS[letter][1], shiftKey);
  if (views[key - 1]) return () => set({ view: views[key - 1] });
  if (/^[a-z]$/.test(letter)) return commandOf(letter);
  return { "/": search, "?": showHelp, Escape: () => select({}) }[key];
}
