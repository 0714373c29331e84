// The commands of the story page, which the toolbar and the keyboard both offer.

import { showKeys } from "../../loomcore/review/dialogs.js";
import { fill, h, isTyping } from "../../loomcore/review/dom.js";
import { inTurn, isPilingUp, send } from "../../loomcore/review/queue.js";
import * as edits from "./edits.js";
import { otherLayer, select, showLayer, walkDoubts, walkText } from "./selection.js";
import { selected, state, unconfirmed } from "./state.js";

const HELP = [
  ["← →", "Previous and next mention in the text"],
  ["↑ ↓  or  k j", "Through the mentions to check, least certain first"],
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

// Clicking these several times in a row is no slip.
const REPEATED_KEYS = ["z", "⇧z", "⇧arrowleft", "⇧arrowright"];

/** Gives each key's command, or something false where it can't be done now. */
function commands() {
  const { mayEdit, mayUndo, mayRedo } = state.story;
  const mention = mayEdit ? selected() : undefined;
  const entailment = mention?.entailment;
  const relabel = (label) => mention && (() => edits.relabel(label));
  const resize = (side, step) => mayEdit && state.span && (() => edits.resize(side, step));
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
    "?": () => showKeys(HELP),
    n: () => document.getElementById("next-story")?.click(),
    enter: mention && edits.accept,
    "⇧enter": mayEdit && unconfirmed().length > 0 && edits.acceptRest,
    ...Object.fromEntries(candidates),
    t: mention && edits.retype,
    v: state.layer === "events" && relabel({ kind: "evoking" }),
    r: relabel({ kind: "related" }),
    u: relabel({ kind: "unrelated" }),
    a: mayEdit && edits.add,
    x: mention && edits.remove,
    delete: mention && edits.remove,
    "⇧arrowleft": resize(1, -1),
    "⇧arrowright": resize(1, 1),
    "⇧arrowup": resize(0, -1),
    "⇧arrowdown": resize(0, 1),
    c: mention && state.layer === "participants" && edits.fixChain,
    p: entailment?.pattern && edits.pickPattern,
    w: entailment && (() => edits.relabelWord()),
    e: entailment && edits.confirmEntailment,
    z: mayEdit && mayUndo && (() => send("undo")),
    "⇧z": mayEdit && mayRedo && (() => send("redo")),
  };
}

/** Looks the command up when its turn comes, so a quick second key acts on the first one's result. */
export const run = (key) => inTurn(() => (commands()[key] || (() => {}))());

export function listenToKeys() {
  document.addEventListener("keydown", (press) => {
    const isNamed = /^([a-z]|enter|arrow\w+)$/i.test(press.key);
    const key = (press.shiftKey && isNamed ? "⇧" : "") + press.key.toLowerCase();
    const isCommand = key in commands() || /^[1-5]$/.test(key);
    const pressesButton = press.key === "Enter" && press.target.closest("a, button, summary");
    const isShortcut = press.altKey || ((press.ctrlKey || press.metaKey) && !key.endsWith("z"));
    if (!isCommand || isTyping(press) || pressesButton || isShortcut) return;
    press.preventDefault();
    if (!isPilingUp(press)) run(key);
  });
}

/** The first click moves the selection on, so the second would edit a mention that nobody saw. */
export function ignoreDoubleClicks(editor) {
  const ignore = (click) => {
    const isSlip = click.detail > 1 && click.target.closest("button:not([data-repeats])");
    if (isSlip) click.stopPropagation();
  };
  editor.addEventListener("click", ignore, { capture: true });
}

export function drawToolbar(toolbar) {
  const available = commands();
  const button = (key, title, shown = key.toUpperCase()) => {
    const properties = {
      "aria-label": title,
      "data-repeats": REPEATED_KEYS.includes(key),
      disabled: !available[key],
      onclick: () => run(key),
    };
    return h("button.button", properties, title, h("kbd", {}, shown));
  };
  const forReviewers = [
    button("enter", "Accept", "↵"),
    button("⇧enter", "Accept the rest", "⇧↵"),
    button("t", "Retype"),
    button("a", "Add"),
    button("x", "Remove"),
    button("⇧arrowleft", "Shorter", "⇧←"),
    button("⇧arrowright", "Longer", "⇧→"),
    h("span.spacer"),
    button("z", "Undo"),
    button("⇧z", "Redo"),
  ];
  const forReaders = [
    h("span.subject", {}, "Your role can look, but not correct."),
    h("span.spacer"),
  ];
  fill(toolbar, state.story.mayEdit ? forReviewers : forReaders, button("?", "Keys"));
}
