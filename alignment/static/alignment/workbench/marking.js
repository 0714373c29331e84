// Showing the selection in whichever view is open.

import { eventsInFocus, state } from "./state.js";
import { keysOf, stepElements } from "./wordings.js";

const all = (selector) => [...document.querySelectorAll(`#view ${selector}`)];

export function markSelection() {
  const steps = new Set(state.steps);
  const inFocus = new Set([...eventsInFocus().map((event) => event.id), ...state.edge]);
  const mark = (elements, name, test) => {
    for (const one of elements) one.classList.toggle(name, test(one.dataset, one));
  };
  mark(stepElements(), "selected", (_, element) =>
    keysOf.get(element).some((key) => steps.has(key)),
  );
  mark(all("[data-event]"), "selected", ({ event }) => state.events.includes(event));
  mark(all("[data-event]"), "in-focus", ({ event }) => inFocus.has(event));
  mark(
    all(".edge"),
    "selected",
    ({ before, after }) => before === state.edge[0] && after === state.edge[1],
  );
  mark(
    all(".edge"),
    "in-focus",
    ({ before, after }) => !state.edge.length && (inFocus.has(before) || inFocus.has(after)),
  );
  mark(all("[data-noun]"), "selected", ({ noun }) => state.nouns.includes(noun));
  mark(all("[data-role]"), "selected", ({ role }) => state.roles.includes(role));
}

export function revealSelection() {
  const step = stepElements().find((element) => keysOf.get(element).includes(state.steps.at(-1)));
  const event = eventsInFocus().at(-1);
  const holders = event
    ? all(`:is(li, thead th, article)[data-event="${CSS.escape(event.id)}"]`)
    : all(".selected:is([data-role], [data-noun])").slice(-1);
  for (const element of holders.filter((one) => !(step && one.contains(step)))) {
    const isLong = element.offsetHeight > 0.7 * innerHeight;
    element.scrollIntoView({ block: isLong ? "start" : "nearest", inline: "nearest" });
  }
  step?.scrollIntoView({ block: "nearest", inline: "nearest" });
}
