// The paraphrase sets in script order, between their outline and the unassigned steps.

import { counted, h, words } from "../../loomcore/review/dom.js";
import { eventCard, eventHandle, fragility, isOpen, open, progress, trayCard } from "./cards.js";
import { eventMatches, state } from "./state.js";

export function draw() {
  const { events } = state.script;
  const found = events.filter(eventMatches);
  if (state.events.length === 1) open(state.events[0]);
  return h(
    ".events-view",
    {},
    h(
      ".pane.outline",
      {},
      progress(),
      h("ol", { "data-pane": "outline" }, found.map(outlineEntry)),
    ),
    h(
      ".sets",
      { "data-pane": "sets" },
      found.map((event) => eventCard(event)),
      !found.length && h("p.muted", {}, "No event matches."),
    ),
    h(".sets", { "data-pane": "tray" }, trayCard()),
  );
}

/** An event that is selected on its own shows all of its wordings. */
export function follow() {
  const [id, another] = state.events;
  if (!id || another || isOpen(id)) return;
  open(id);
  document
    .querySelector(`article[data-event="${CSS.escape(id)}"]`)
    ?.replaceWith(eventCard(state.script.byId.get(id)));
}

function outlineEntry(event) {
  const share = (100 * event.support) / state.script.sequences.size;
  return h(
    "li",
    {
      ...eventHandle(event),
      "data-event": event.id,
      class: event.optional && "optional",
      style: `--share: ${share}%`,
      title: event.label,
    },
    words(event.label),
    event.confirmed && h("span.tick", { title: "Confirmed" }, "✓"),
    event.fragile && h("span.doubts", { title: fragility(event) }, "fragile"),
    event.doubts > 0 &&
      h("span.doubts", { title: counted(event.doubts, "doubtful step") }, `${event.doubts}?`),
    h("span.muted.number", {}, `${event.support}`),
  );
}
