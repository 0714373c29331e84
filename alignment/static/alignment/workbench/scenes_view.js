// The scenes in script order, each with its events, and the loops.

import { counted, h, words } from "../../loomcore/review/dom.js";
import { loopLine, trackBadge } from "./cards.js";
import { eventMatches, matches, pick, state } from "./state.js";

export function draw() {
  const { scenes, events, loops } = state.script;
  return h(
    ".scenes-view",
    { "data-pane": "scenes" },
    scenes.length
      ? scenes.map(card)
      : plainCard(
          "No scenes",
          h("p.muted.takes-part", {}, "Select the event at which the second one starts."),
          list(events.filter(eventMatches)),
        ),
    loops.length > 0 && plainCard("Loops", loops.map(loopLine)),
  );
}

function card(scene, index) {
  const { byId, mayEdit } = state.script;
  const events = scene.events.map((id) => byId.get(id));
  const header = h(
    "header",
    {
      "data-scene-handle": scene.id,
      draggable: String(mayEdit && index > 0),
      onclick: (click) => pick("scenes", [scene.id], click),
    },
    h("h3", {}, `${index + 1}. `, words(scene.label)),
    h("span.muted.support", {}, counted(events.length, "event")),
  );
  return h(
    "article.event-card",
    { "data-scene-card": scene.id, "aria-label": scene.label },
    header,
    list(matches(scene.label) ? events : events.filter(eventMatches)),
  );
}

const plainCard = (title, ...content) =>
  h("article.event-card", { "aria-label": title }, h("header", {}, h("h3", {}, title)), content);

const list = (events) => h("ol.outline", {}, events.map(row));

const row = (event) =>
  h(
    "li",
    {
      "data-event": event.id,
      class: event.optional && "optional",
      style: `--share: ${(100 * event.support) / state.script.sequences.size}%`,
      title: event.label,
      onclick: (click) => pick("events", [event.id], click),
    },
    words(event.label),
    trackBadge(event),
    h("span.muted.number", {}, `${event.support}`),
  );
