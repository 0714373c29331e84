// A set of steps as folded wordings: doubtful ones as rows with their remedies, the rest as chips.

import { counted, h, words } from "../../loomcore/review/dom.js";
import { fold, likelyEvents } from "./script.js";
import { confirmSteps, moveSteps } from "./script_edits.js";
import { matches, pick, select, state } from "./state.js";

const MIN_CHANCE_TO_SUGGEST = 0.15;

/** Maps each element that stands for steps to their keys. */
export const keysOf = new WeakMap();
export const eventOf = (element) => state.script.steps.get(keysOf.get(element)[0]).event;

/** Shows at most `limit` wordings of each kind, and calls `showMore` for the others. */
export function wordingList(steps, limit, showMore) {
  const wordings = fold(steps).filter((wording) => matches(wording.text));
  const [doubtful, sure] = [true, false].map((kind) =>
    wordings.filter((one) => one.doubtful === kind),
  );
  const isChosen = ({ steps }) => steps.some((step) => state.steps.includes(step.key));
  const shown = (some, most) => some.filter((wording, index) => index < most || isChosen(wording));
  const rows = shown(doubtful, Math.ceil(limit / 3)).map(doubtRow);
  const chips = shown(sure, limit).map(chip);
  const hidden = wordings.length - rows.length - chips.length;
  const more = hidden > 0 && h("button.more", { onclick: showMore }, `${hidden} more`);
  return h(".wordings", {}, rows, h(".chips", {}, chips, more));
}

export function stepElement(tag, steps, properties, ...children) {
  const keys = steps.map((step) => step.key);
  const onclick = (click) => (click.shiftKey ? selectRange(element) : pick("steps", keys, click));
  const element = h(
    tag,
    { ...properties, "data-steps": true, draggable: String(state.script.mayEdit), onclick },
    children,
  );
  keysOf.set(element, keys);
  return element;
}

export const stepElements = (within = document.getElementById("view")) => [
  ...within.querySelectorAll("[data-steps]"),
];

function chip(wording) {
  const { steps, text } = wording;
  const also = steps.find((step) => step.also)?.also;
  const sureness =
    steps[0].confidence === null ? "" : `, ${Math.round(100 * wording.confidence)}% sure`;
  const where =
    steps.length > 1
      ? counted(steps.length, "step")
      : `Step ${steps[0].position} of sequence ${steps[0].sequence}`;
  return stepElement(
    "span.wording",
    steps,
    {
      title: where + (wording.checked ? ", checked" : sureness),
      class: wording.doubtful ? "doubtful" : wording.checked && "checked",
    },
    words(text),
    steps.length > 1 && h("b", {}, `×${steps.length}`),
    also && h("i", {}, "+ ", words(also.label)),
  );
}

function doubtRow(wording) {
  const { steps } = wording;
  const [likely] = likelyEvents(state.script, steps).filter(
    ({ chance }) => chance >= MIN_CHANCE_TO_SUGGEST,
  );
  const remedies = state.script.mayEdit && [
    likely &&
      h(
        "button.remedy",
        { title: "Move it there", onclick: () => moveSteps(steps, likely.event.id) },
        "→ ",
        words(likely.event.label),
      ),
    h(
      "button.remedy.keep",
      { title: "It is right here", "aria-label": "Keep here", onclick: () => confirmSteps(steps) },
      "✓",
    ),
  ];
  return h(".doubt", {}, chip(wording), remedies);
}

/** Selects from the selected steps to this one, within its event: in the table, its column. */
function selectRange(element) {
  const alike = stepElements().filter((one) => eventOf(one) === eventOf(element));
  const ends = [element, ...alike.filter((one) => one.classList.contains("selected"))];
  const indices = ends.map((one) => alike.indexOf(one));
  const range = alike.slice(Math.min(...indices), Math.max(...indices) + 1);
  select({ steps: [...new Set([...state.steps, ...range.flatMap((one) => keysOf.get(one))])] });
}
