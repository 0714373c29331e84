// The edits of steps, events and order. Each asks what it needs, and says what to select next.

import { askText, choose, chooseOrName, dialog, form } from "../../loomcore/review/dialogs.js";
import { counted, h, words } from "../../loomcore/review/dom.js";
import { edit } from "./requests.js";
import { fold, likelyEvents, similarEvents, stepNames } from "./script.js";
import { askSplit } from "./split_dialog.js";
import { state } from "./state.js";
import { keysOf, stepElements } from "./wordings.js";

const MIN_CHANCE_TO_LIST = 0.1;
const SIMILAR_EVENTS = 4;

const ids = (events) => events.map((event) => event.id);
const named = (steps) =>
  fold(steps).length === 1 ? `"${steps[0].text}"` : counted(steps.length, "step");
const holderOf = (steps) => (script) => ({ events: [script.steps.get(steps[0].key)?.event?.id] });

export const moveSteps = (steps, event, label) =>
  edit(
    { kind: "move", steps: stepNames(steps), event, label },
    event ? onwardFrom(steps) : holderOf(steps),
  );

export const confirmSteps = (steps) =>
  edit({ kind: "confirm", steps: stepNames(steps) }, onwardFrom(steps));

export const leaveOutSteps = (steps) =>
  edit({ kind: "leave_out", steps: stepNames(steps) }, onwardFrom(steps));

export const leaveOutEvents = (events) =>
  edit({ kind: "leave_out", events: ids(events) }, nextToReview(events));

export const confirmEvents = (events) =>
  edit({ kind: "confirm", events: ids(events) }, nextToReview(events));

/** The first event keeps its id and label. */
export const merge = (events) =>
  edit({ kind: "merge", events: ids(events) }, () => ({ events: [events[0].id] }));

export const order = (kind, first, second) =>
  edit({ kind, first: first.id, second: second.id }, () =>
    kind === "order" ? { edge: ids([first, second]) } : { events: ids([first, second]) },
  );

export function askAndMove(steps) {
  const options = eventOptions(steps).map((option) => ({ ...option, value: option.value.id }));
  const move = (event, label) => moveSteps(steps, event, label);
  return chooseOrName(`Move ${named(steps)} to`, options, "event", move);
}

export async function askAndMerge(event) {
  const target = await choose(`Merge "${event.label}" into`, eventOptions(event.steps, event));
  if (target) merge([target, event]);
}

export async function askSecondEvent(steps) {
  const none = () =>
    steps.some((step) => step.also) ? [{ label: "No second event", value: { id: null } }] : [];
  const second = await choose(`${named(steps)} also holds`, eventOptions(steps), none);
  if (second) edit({ kind: "second_event", steps: stepNames(steps), event: second.id });
}

export async function askOrder(events) {
  const other =
    events[1] ?? (await choose(`Order "${events[0].label}" against`, eventOptions([], events[0])));
  if (!other) return;
  const [one, two] = state.script.events.filter((event) => event === events[0] || event === other);
  const isOrdered = one.later.has(two);
  const chosen = await choose("Which comes first?", [
    { label: `${one.label} → ${two.label}`, hint: isOrdered && "now", value: ["order", one, two] },
    { label: `${two.label} → ${one.label}`, value: ["order", two, one] },
    { label: "Either order", hint: !isOrdered && "now", value: ["unorder", one, two] },
  ]);
  if (chosen) order(...chosen);
}

export const split = (event) =>
  askSplit(event, ({ steps, label }) => {
    // After a conflict, a colleague may have moved some of them away.
    const leaving = steps.filter(({ key }) => state.script.steps.get(key)?.event?.id === event.id);
    const body = { kind: "split", event: event.id, label, steps: stepNames(leaving) };
    return edit(body, holderOf(leaving));
  });

export const rename = (event) =>
  askText("Rename the event", {
    value: event.label,
    action: "Rename",
    ifEmpty: "Empty: take a label from its steps",
    store: (label) =>
      label === state.script.byId.get(event.id)?.label ||
      edit({ kind: "rename", event: event.id, label: label.trim() || null }),
  });

export async function acceptConfident() {
  const events = state.script.confident.map((id) => state.script.byId.get(id));
  const boxes = events.map(() => h("input", { type: "checkbox", checked: true }));
  const examples = (event) =>
    fold(event.steps)
      .filter((one) => !one.doubtful)
      .slice(0, 5)
      .map((one) => one.text)
      .join(" · ");
  const build = (answer) =>
    form(
      "Accept",
      () => answer(events.filter((_, index) => boxes[index].checked)),
      answer,
      h(
        "p.muted",
        {},
        "This confirms the events and fixes the steps that the method is sure of. Their doubtful steps stay marked.",
      ),
      h(
        ".accepting",
        {},
        events.map((event, index) =>
          h(
            "label",
            {},
            boxes[index],
            h("b", {}, words(event.label)),
            h("span.muted", {}, words(examples(event))),
          ),
        ),
      ),
    );
  const store = (chosen) =>
    !chosen.length || edit({ kind: "accept", events: ids(chosen) }, nextToReview([]));
  await dialog("Accept the confident events", build, store);
}

/** Lists the other events, the likeliest for these steps first. */
function eventOptions(
  steps,
  own = steps.every((step) => step.event === steps[0].event) && steps[0].event,
) {
  const { script } = state;
  const likely = likelyEvents(script, steps)
    .filter(({ chance }) => chance >= MIN_CHANCE_TO_LIST)
    .map(({ event }) => event);
  const similar = similarEvents(script, steps).slice(0, SIMILAR_EVENTS);
  const hint = (event) =>
    likely.includes(event)
      ? "likely"
      : similar.includes(event)
        ? "similar words"
        : counted(event.support, "sequence");
  const events = [...new Set([...likely, ...similar, ...script.events])].filter(
    (event) => event !== own,
  );
  return events.map((event) => ({ label: event.label, hint: hint(event), value: event }));
}

/** Selects the next wording of the same set, so that a reviewer can work down it. */
function onwardFrom(steps) {
  const isLeaving = (element) => steps.some((step) => keysOf.get(element).includes(step.key));
  const set = stepElements().find(isLeaving)?.closest("[data-set]");
  if (!set) return () => ({ steps: steps.map((step) => step.key) });
  const all = stepElements(set);
  const next = all.slice(all.findIndex(isLeaving)).find((element) => !isLeaving(element));
  return () => (next ? { steps: keysOf.get(next) } : { events: [steps[0].event?.id] });
}

function nextToReview(done) {
  const { events } = state.script;
  const start = events.indexOf(done.at(-1)) + 1;
  const inTurn = ids([...events.slice(start), ...events.slice(0, start)]);
  return (script) => ({
    events: inTurn.filter((id) => script.byId.get(id)?.confirmed === false).slice(0, 1),
  });
}
