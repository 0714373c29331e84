// The participants, each with its nouns and the events that it takes part in.

import { h, joined, words } from "../../loomcore/review/dom.js";
import { eventLink } from "./cards.js";
import { matches, pick, state } from "./state.js";

export function draw() {
  const found = state.script.participants.filter((role) =>
    [role.label, ...role.nouns].some(matches),
  );
  const none = h(
    "p.muted",
    {},
    "No participants. They are the nouns that several sequences share.",
  );
  return h(
    ".participants-view",
    { "data-pane": "participants" },
    found.length ? found.map(card) : none,
  );
}

function card(role) {
  const { mayEdit, byId } = state.script;
  const draggable = String(mayEdit);
  const noun = (text) =>
    h(
      "span.wording",
      { "data-noun": text, draggable, onclick: (click) => pick("nouns", [text], click) },
      words(text),
    );
  const link = (id) => eventLink(byId.get(id), { "data-event": id });
  return h(
    "article.event-card",
    { "data-role": role.id, "aria-label": role.label },
    h(
      "header",
      {
        "data-role-handle": role.id,
        draggable,
        onclick: (click) => pick("roles", [role.id], click),
      },
      h("h3", {}, words(role.label)),
    ),
    h(".chips", {}, role.nouns.map(noun)),
    role.events.length > 0 && h("p.muted.takes-part", {}, "In ", joined(role.events.map(link))),
  );
}
