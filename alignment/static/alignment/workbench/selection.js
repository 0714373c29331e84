// The selection in whichever view is open: marking it, scrolling to it and moving it by key.

import { eventsInFocus, select, selectedSteps, state } from "./state.js";
import { eventOf, keysOf, stepElements } from "./wordings.js";

/** What the keys walk over in some views, across and down: a selection and its attribute. */
const LISTS = {
  participants: { across: ["roles", "data-role"], down: ["nouns", "data-noun"] },
  tracks: { across: ["tracks", "data-track-card"], down: ["sequences", "data-member"] },
  scenes: { across: ["scenes", "data-scene-card"], down: ["events", "data-event"] },
};

const inView = (selector) => [...document.querySelectorAll(`#view ${selector}`)];

export function markSelection() {
  const steps = new Set(state.steps);
  const inFocus = new Set([...eventsInFocus().map((event) => event.id), ...state.edge]);
  const mark = (elements, name, test) => {
    for (const one of elements) one.classList.toggle(name, test(one.dataset, one));
  };
  mark(stepElements(), "selected", (_, element) =>
    keysOf.get(element).some((key) => steps.has(key)),
  );
  mark(inView("[data-event]"), "selected", ({ event }) => state.events.includes(event));
  mark(inView("[data-event]"), "in-focus", ({ event }) => inFocus.has(event));
  mark(
    inView("[data-before]"),
    "selected",
    ({ before, after }) => before === state.edge[0] && after === state.edge[1],
  );
  mark(
    inView("[data-before]"),
    "in-focus",
    ({ before, after }) => !state.edge.length && (inFocus.has(before) || inFocus.has(after)),
  );
  for (const [kind, attribute] of Object.values(LISTS[state.view] ?? {})) {
    const chosen = new Set(state[kind]);
    mark(inView(`[${attribute}]`), "selected", (_, one) => chosen.has(one.getAttribute(attribute)));
  }
}

export function revealSelection() {
  const step = stepElements().find((element) => keysOf.get(element).includes(state.steps.at(-1)));
  const event = eventsInFocus().at(-1);
  const holders = event
    ? inView(`:is(li, thead th, article)[data-event="${CSS.escape(event.id)}"]`)
    : inView(".selected")
        .filter(() => state.view in LISTS)
        .slice(-1);
  for (const element of holders.filter((one) => !(step && one.contains(step)))) {
    const isLong = element.offsetHeight > 0.7 * innerHeight;
    element.scrollIntoView({ block: isLong ? "start" : "nearest", inline: "nearest" });
  }
  step?.scrollIntoView({ block: "nearest", inline: "nearest" });
}

/** Selects the next or previous event that the view shows, or its next card. */
export function walkEvents(direction, adding) {
  if (state.view in LISTS) return walkView(LISTS[state.view].across, direction, adding);
  const visible = new Set(inView("[data-event]").map((one) => one.dataset.event));
  const ids = state.script.events.map((event) => event.id).filter((id) => visible.has(id));
  walkList("events", ids, direction, adding, eventsInFocus().at(-1)?.id);
}

/** Selects the next or previous wording, or member of a card. In the table it stays in its column. */
export function walkSteps(direction, adding) {
  if (state.view in LISTS) return walkView(LISTS[state.view].down, direction, adding);
  const [focus] = eventsInFocus();
  const column = state.view === "table" && (focus || selectedSteps().length);
  const elements = stepElements().filter((element) => !column || eventOf(element) === focus);
  const current = elements.findIndex((element) => keysOf.get(element).includes(state.steps.at(-1)));
  const next =
    current >= 0
      ? elements[current + direction]
      : (elements.find((one) => eventOf(one) === focus && focus) ?? elements[0]);
  if (next)
    select({ steps: extended(adding ? state.steps : [], keysOf.get(next)) }, { reveal: true });
}

/** From a selected card, the walk over the members starts within it. */
function walkView([kind, attribute], direction, adding) {
  const within = inView(`article.selected [${attribute}]`);
  const elements = within.length ? within : inView(`[${attribute}]`);
  const items = elements.map((one) => one.getAttribute(attribute)).filter(Boolean);
  walkList(kind, items, direction, adding);
}

function walkList(kind, items, direction, adding, current = state[kind].at(-1)) {
  const next = items.includes(current) ? items[items.indexOf(current) + direction] : items[0];
  if (next) select({ [kind]: extended(adding ? state[kind] : [], [next]) }, { reveal: true });
}

const extended = (earlier, items) => [...earlier.filter((item) => !items.includes(item)), ...items];
