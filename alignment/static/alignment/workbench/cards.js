// An event, or the unassigned steps, as a card.

import { counted, h, words } from "../../loomcore/review/dom.js";
import { rename } from "./editing.js";
import { pick, set, state } from "./state.js";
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
    { ...eventHandle(event), ondblclick: () => script.mayEdit && rename(event) },
    h("h3", {}, words(event.label)),
    event.confirmed && h("span.badge.good", {}, "Confirmed"),
    event.optional && h("span.badge", {}, "Optional"),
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
    : h("p.muted", {}, "No steps yet. Move some here.");
  return h(
    "article.event-card",
    { "data-event": event.id, "data-set": true, "aria-label": event.label },
    header,
    body,
  );
}

export function trayCard() {
  const { unassigned } = state.script;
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
      : h("p.muted", {}, "Drop steps here that are not part of the script."),
  );
}

/** For whatever selects an event when clicked, and merges it when dragged to another. */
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
