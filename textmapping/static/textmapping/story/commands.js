// The toolbar and the keyboard, which offer the same commands.

import * as editing from "./editing.js";
import { inTurn, send } from "./server.js";
import { doubts, select, selected, state } from "./state.js";
import { otherLayer, showLayer, walkDoubts, walkText } from "./walking.js";
import { dialog, fill, h } from "./workbench.js";

const HELP = [
  ["← →", "Previous and next mention in the text"],
  ["↑ ↓  or  k j", "Through the unconfirmed mentions, least certain first"],
  ["l", "Events or participants"],
  ["Enter", "Accept, and go on to the least certain one"],
  ["⇧Enter", "Accept all that are left among the events, or the participants"],
  ["1 … 5", "Give it one of the likeliest types"],
  ["t", "Give it any type"],
  ["v  r  u", "The activity as a whole, related, unrelated"],
  ["a  x", "Add a mention, remove this one"],
  ["⇧← ⇧→", "Move its end by a word"],
  ["⇧↑ ⇧↓", "Move its start by a word"],
  ["c", "Change a participant's chain"],
  ["p  w  e", "Entailment: pick a pattern, relabel a word, confirm"],
  ["z  ⇧z", "Undo and redo, also with Ctrl"],
  ["n", "Next story"],
];

const showKeys = () =>
  dialog("Keys", () =>
    h(
      "table.plain-table",
      {},
      HELP.map(([keys, meaning]) => h("tr", {}, h("th.keys", {}, keys), h("td", {}, meaning))),
    ),
  );

/** By key, what can be done now. */
function commands() {
  const { mayEdit, mayUndo, mayRedo } = state.story;
  const mention = mayEdit ? selected() : undefined;
  const entailment = mention?.entailment;
  const relabel = (label) => mention && (() => editing.relabel(label));
  const resize = (side, step) => mayEdit && state.span && (() => editing.resize(side, step));
  const candidates = (mention ? mention.candidates : []).map(([type], index) => [
    index + 1,
    relabel({ type }),
  ]);
  return {
    arrowleft: () => walkText(-1),
    arrowright: () => walkText(1),
    arrowup: () => walkDoubts(-1),
    k: () => walkDoubts(-1),
    arrowdown: () => walkDoubts(1),
    j: () => walkDoubts(1),
    l: () => showLayer(otherLayer()),
    escape: () => select(),
    "?": showKeys,
    n: () => document.getElementById("next-story")?.click(),
    enter: mention && editing.accept,
    "⇧enter": mayEdit && doubts().length > 0 && editing.acceptRest,
    ...Object.fromEntries(candidates),
    t: mention && editing.retype,
    v: state.layer === "events" && relabel({ kind: "evoking" }),
    r: relabel({ kind: "related" }),
    u: relabel({ kind: "unrelated" }),
    a: mayEdit && editing.add,
    x: mention && editing.remove,
    delete: mention && editing.remove,
    "⇧arrowleft": resize(1, -1),
    "⇧arrowright": resize(1, 1),
    "⇧arrowup": resize(0, -1),
    "⇧arrowdown": resize(0, 1),
    c: mention && state.layer === "participants" && editing.fixChain,
    p: entailment?.pattern && editing.pickPattern,
    w: entailment && (() => editing.relabelWord()),
    e: entailment && editing.confirmEntailment,
    z: mayEdit && mayUndo && (() => send("undo")),
    "⇧z": mayEdit && mayRedo && (() => send("redo")),
  };
}

/** It is looked up when its turn comes, so a quick second key acts on the first one's result. */
export const run = (key) => inTurn(() => (commands()[key] || (() => {}))());

export function listenToKeys() {
  document.addEventListener("keydown", (press) => {
    const isNamed = /^([a-z]|enter|arrow\w+)$/i.test(press.key);
    const key = (press.shiftKey && isNamed ? "⇧" : "") + press.key.toLowerCase();
    const isTyping =
      document.querySelector("dialog[open]") || press.target.closest("input, select, textarea");
    const pressesButton = press.key === "Enter" && press.target.closest("a, button");
    const isShortcut = press.altKey || ((press.ctrlKey || press.metaKey) && !key.endsWith("z"));
    if (isTyping || pressesButton || isShortcut || !(key in commands() || /^[1-5]$/.test(key)))
      return;
    press.preventDefault();
    run(key);
  });
}

export function drawToolbar(toolbar) {
  const available = commands();
  const button = (key, title, shown = key.toUpperCase()) =>
    h(
      "button.button",
      { disabled: !available[key], onclick: () => run(key), "aria-label": title },
      title,
      h("kbd", {}, shown),
    );
  const edits = [
    button("enter", "Accept", "↵"),
    button("⇧enter", "Accept the rest", "⇧↵"),
    button("t", "Retype"),
    button("a", "Add"),
    button("x", "Remove"),
    button("⇧arrowleft", "Shorter", "⇧←"),
    button("⇧arrowright", "Longer", "⇧→"),
  ];
  const { mayEdit } = state.story;
  fill(
    toolbar,
    mayEdit ? edits : h("span.subject", {}, "Your role can look, but not correct."),
    h("span.spacer"),
    mayEdit && [button("z", "Undo"), button("⇧z", "Redo")],
    button("?", "Keys"),
  );
}
