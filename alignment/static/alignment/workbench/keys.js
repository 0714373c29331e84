// The keyboard.

import { dialog } from "../../loomcore/review/dialogs.js";
import { h } from "../../loomcore/review/dom.js";
import { inTurn } from "../../loomcore/review/queue.js";
import { commands } from "./commands.js";
import { redo, undo } from "./server.js";
import { select, set, state } from "./state.js";
import { walkEvents, walkSteps } from "./walking.js";

const HELP = [
  ["1 2 3 4", "Graph, events, table, participants"],
  ["← →  or  h l", "Previous and next event or participant"],
  ["↑ ↓  or  k j", "Previous and next wording or noun"],
  ["Shift", "With those keys or a click: select more. So does Ctrl with a click"],
  ["m", "Move steps, or merge events. Dragging does the same"],
  ["n", "Make a new event of the steps"],
  ["s", "Split an event, starting from a proposal"],
  ["r", "Rename. So does a double click"],
  ["a", "Give a step that holds two events its second one"],
  ["o", "Fix, reverse or remove the order of two events"],
  ["x", "Not part of the script"],
  ["c", "Confirm, and go on to the next"],
  ["z  ⇧z", "Undo and redo, also with Ctrl"],
  ["/", "Search. Enter leaves the field, and f then selects all that was found"],
  ["Esc", "Select nothing"],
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

export const showKeys = () =>
  dialog("Keys", () =>
    h(
      "table.plain-table",
      {},
      HELP.map(([keys, meaning]) => h("tr", {}, h("th.keys", {}, keys), h("td", {}, meaning))),
    ),
  );

export function listenToKeys(views) {
  document.addEventListener("keydown", (press) => {
    if (
      document.querySelector("dialog[open]") ||
      press.target.closest("input, select, textarea") ||
      press.altKey
    )
      return;
    const action = actionFor(press, views);
    if (!action) return;
    press.preventDefault();
    inTurn(action);
  });
}

function actionFor({ key, shiftKey, ctrlKey, metaKey }, views) {
  const letter = key.toLowerCase();
  if (letter === "z") return state.script.mayEdit && (shiftKey ? redo : undo);
  if (ctrlKey || metaKey) return null;
  if (WALKS[letter]) return () => WALKS[letter][0](WALKS[letter][1], shiftKey);
  if (views[key - 1]) return () => set({ view: views[key - 1] });
  if (/^[a-z]$/.test(letter)) return () => commands().list.find(([own]) => own === letter)?.[2]();
  return {
    "/": () => document.getElementById("search").select(),
    "?": showKeys,
    Escape: () => select({}),
  }[key];
}
