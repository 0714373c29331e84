// The pane beside the graph: the steps behind the selection, or else the script in brief.

import { counted, h, joined, words } from "../../loomcore/review/dom.js";
import { eventCard, loopLine, progress, trayCard } from "./cards.js";
import { eventsInFocus, select, selectedSteps, state } from "./state.js";
import { stepElement } from "./wordings.js";

const MAX_PAIRS = 60;

export function inspector() {
  if (state.edge.length) return edgeCard(...state.edge.map((id) => state.script.byId.get(id)));
  const events = eventsInFocus();
  const cards = events.map((event) => eventCard(event, { opened: events.length === 1 }));
  if (selectedSteps().some((step) => !step.event)) cards.push(trayCard());
  if (events.length === 1) cards.unshift(orderCard(events[0]));
  return cards.length ? cards : overview();
}

function overview() {
  const { sequences, steps, unassigned, alternatives, participants, mayEdit } = state.script;
  const { events, tracks, loops } = state.script;
  const { url } = document.getElementById("editor").dataset;
  const fragile = events.filter((event) => event.fragile);
  const isMeasured = events.some((event) => event.stability !== null);
  const key = (kind, meaning) => h("li", {}, h(`span.sample.${kind}`), meaning);
  return [
    card(
      "Review",
      h(
        "p",
        {},
        `${counted(sequences.size, "sequence")}, ${counted(steps.size, "step")}, ${unassigned.length} unassigned. Click an event or an edge to see its steps.`,
      ),
      progress(),
      mayEdit &&
        !state.pass &&
        h("a", { href: `${url}start/` }, "Start from a template or gold sets"),
      mayEdit && !isMeasured && h("a", { href: `${url}norms/` }, "Find the fragile events"),
    ),
    fragile.length > 0 &&
      card("Fragile events", h("p", {}, joined(fragile.map((event) => eventLink(event.id))))),
    tracks.length > 0 &&
      card(
        "Tracks",
        tracks.map(({ letter, label, sequences }) =>
          h(
            "p",
            {},
            h("b", {}, `${letter}: `),
            words(label),
            h("span.muted", {}, ` (${counted(sequences.length, "sequence")})`),
          ),
        ),
      ),
    loops.length > 0 && card("Loops", loops.map(loopLine)),
    alternatives.length > 0 &&
      card(
        "Alternatives",
        alternatives.map((group) => h("p", {}, joined(group.map(eventLink), " or "))),
      ),
    participants.length > 0 &&
      card("Participants", h("p", {}, joined(participants.map((role) => words(role.label))))),
    card(
      "Key",
      h(
        "ul.legend",
        {},
        key("usual", "An event, with the number of sequences that hold it"),
        key("optional", "Optional: fewer than half hold it"),
        fragile.length > 0 && key("fragile", "Fragile: it often falls apart in resamples"),
        key("confirmed", "Confirmed by a reviewer"),
        tracks.length > 0 && key("track-0", "A track's own event, counted within the track"),
        key("band", "Events in one grey frame have no usual order"),
        key("line", "Before. In the full graph, the thicker, the more sequences say so"),
        key("line.loose", "The order varies, or few sequences hold both"),
      ),
    ),
  ];
}

function orderCard(event) {
  const { events, edges } = state.script;
  const edgeLinks = (own, other) =>
    edges
      .filter((edge) => edge[own] === event.id)
      .map((edge) => link(edge[other], { edge: edge.slice(0, 2) }));
  const free = events.filter(
    (other) => other !== event && !event.later.has(other) && !other.later.has(event),
  );
  const line = (name, links) =>
    links.length > 0 && h("p", {}, h("b", {}, `${name} `), joined(links));
  return card(
    "Order",
    line("After", edgeLinks(1, 0)),
    line("Before", edgeLinks(0, 1)),
    line(
      "In either order with",
      free.map(({ id }) => eventLink(id)),
    ),
  );
}

function edgeCard(first, second) {
  const pairs = [...state.script.sequences.values()]
    .map((steps) => [first, second].map((event) => steps.find((step) => holds(step, event))))
    .filter(([one, other]) => one && other && one !== other);
  const isDecided = state.script.fixedOrders.some(([a, b]) => a === first.id && b === second.id);
  const part = (title, own) =>
    own.length > 0 && [
      h("h4", {}, `${counted(own.length, "sequence")} ${title}`),
      own.slice(0, MAX_PAIRS).map(([a, b]) => h(".chips.pair", {}, stepChip(a), "→", stepChip(b))),
    ];
  return h(
    "article.event-card",
    { "data-set": true, "aria-label": "Edge" },
    h(
      "header",
      {},
      h("h3", {}, words(first.label), " → ", words(second.label)),
      isDecided && h("span.badge.good", {}, "Decided"),
    ),
    part(
      "the other way round",
      pairs.filter(([a, b]) => a.position > b.position).map((pair) => pair.toReversed()),
    ),
    part(
      "in this order",
      pairs.filter(([a, b]) => a.position < b.position),
    ),
    !pairs.length && h("p.muted", {}, "No sequence gives them an order."),
  );
}

const holds = (step, event) => step.event === event || step.also === event;
const stepChip = (step) =>
  stepElement("span.wording", [step], { title: `Sequence ${step.sequence}` }, words(step.text));
const link = (id, chosen) =>
  h("button.link", { onclick: () => select(chosen) }, words(state.script.byId.get(id).label));
const eventLink = (id) => link(id, { events: [id] });
const card = (title, ...content) =>
  h("article.event-card", {}, h("header", {}, h("h3", {}, title)), content);
