// The cards of an event and of the unassigned steps, and the progress of the review.

import { counted, h, words } from "../../loomcore/review/dom.js";
import { inTurn } from "../../loomcore/review/queue.js";
import { acceptConfident } from "./script_edits.js";
import { pick, selection, set, state } from "./state.js";
import { wordingList } from "./wordings.js";

const FEW = 9;
const MANY = 300;
const limits = new Map();

export const isOpen = (id) => limits.has(id);
export const open = (id) => limits.set(id, limits.get(id) ?? MANY);

export function eventCard(event, { opened = false } = {}) {
  const { script } = state;
  const rivals = script.alternatives
    .find((group) => group.includes(event.id))
    ?.filter((id) => id !== event.id);
  const header = h(
    "header",
    eventHandle(event),
    h("h3", {}, words(event.label)),
    event.confirmed && h("span.badge.good", {}, "Confirmed"),
    event.fragile && h("span.badge.warning", { title: fragility(event) }, "Fragile"),
    event.optional && h("span.badge", {}, "Optional"),
    event.scene && partBadge("scene", event.scene),
    trackBadge(event),
    rivals &&
      h("span.badge", {}, "or ", words(rivals.map((id) => script.byId.get(id).label).join(", "))),
    h(
      "span.muted.support",
      { title: counted(event.steps.length, "step") },
      `${event.support} of ${script.sequences.size}`,
    ),
  );
  const body = event.steps.length
    ? list(event.id, event.steps, opened)
    : h("p.muted", {}, script.mayEdit ? "No steps yet. Move some here." : "No steps.");
  return h(
    "article.event-card",
    { "data-event": event.id, "data-set": true, "aria-label": event.label },
    header,
    body,
  );
}

export const fragility = (event) =>
  `Fragile: it holds together in ${Math.round(100 * event.stability)}% of resamples`;

export const trackBadge = (event) => event.track && partBadge("track", event.track);

/** Names an event's track or scene, and leads to it. */
function partBadge(kind, part) {
  const onclick = (click) => {
    click.stopPropagation();
    set({ view: `${kind}s`, ...selection({ [`${kind}s`]: [part.id] }) });
  };
  const title = `${kind === "track" ? "Only in the track" : "In the scene"} "${part.label}"`;
  const name = kind === "track" ? `Track ${part.letter}` : words(part.label);
  return h(`button.badge.${kind}-badge`, { onclick, title }, name);
}

/** A link that shows the event in the events view. */
export const eventLink = ({ id, label }, properties = {}) =>
  h(
    "button.link",
    { ...properties, onclick: () => set({ view: "events", ...selection({ events: [id] }) }) },
    words(label),
  );

export function loopLine([first, last, count]) {
  const link = (id) => eventLink(state.script.byId.get(id));
  return h(
    "p",
    {},
    ["Repeat ", link(first), first !== last && [" to ", link(last)]],
    h("span.muted", {}, ` (${counted(count, "sequence")})`),
  );
}

export function trayCard() {
  const { unassigned, mayEdit } = state.script;
  return h(
    "article.event-card.tray",
    { "data-tray": true, "data-set": true, "aria-label": "Unassigned" },
    h(
      "header",
      {},
      h("h3", {}, "Unassigned"),
      h("span.muted.support", {}, counted(unassigned.length, "step")),
    ),
    unassigned.length
      ? list("", unassigned, true)
      : h("p.muted", {}, mayEdit ? "Drop steps here that are not part of the script." : "None."),
  );
}

/** The properties of a title: a click selects its event, and a drag merges it. */
export const eventHandle = (event) => ({
  "data-handle": event.id,
  draggable: String(state.script.mayEdit),
  onclick: (click) => pick("events", [event.id], click, { reveal: true }),
});

function list(id, steps, opened) {
  const limit = limits.get(id) ?? (opened || state.q ? MANY : FEW);
  return wordingList(steps, limit, () => {
    limits.set(id, limit + MANY);
    set({});
  });
}

/** Shows how many events are confirmed, and offers to accept the confident ones. */
export function progress() {
  const { events, confident, mayEdit } = state.script;
  const confirmed = events.filter((event) => event.confirmed).length;
  return h(
    ".review-progress",
    {},
    h("span", {}, `${confirmed} of ${counted(events.length, "event")} confirmed`),
    h("progress", { value: confirmed, max: events.length || 1, "aria-label": "Confirmed events" }),
    mayEdit &&
      confident.length > 0 &&
      h(
        "button.button.small",
        { onclick: () => inTurn(acceptConfident) },
        `Accept ${counted(confident.length, "confident event")}`,
      ),
  );
}
