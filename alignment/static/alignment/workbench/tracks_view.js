// The tracks side by side, each with its own events and its sequences' steps.

import { counted, h, joined, words } from "../../loomcore/review/dom.js";
import { eventLink } from "./cards.js";
import { pick, sequenceMatches, state } from "./state.js";

const NONE =
  "No tracks: people all do it one way. If some do it another, select their sequences and make a " +
  "new track. A search and f select all that hold a word.";

export function draw() {
  const { tracks, sequences, trackOf } = state.script;
  const rest = [...sequences.keys()].filter((id) => !trackOf.has(id));
  return h(".tracks-view", { "data-pane": "tracks" }, tracks.map(card), tray(rest));
}

function card(track) {
  const { byId, sequences, mayEdit } = state.script;
  const header = h(
    "header",
    {
      "data-track-handle": track.id,
      draggable: String(mayEdit),
      onclick: (click) => pick("tracks", [track.id], click),
    },
    h("h3", {}, `${track.letter}: `, words(track.label)),
    h("span.muted.support", {}, `${track.sequences.length} of ${sequences.size}`),
  );
  const own = track.events.map((id) => eventLink(byId.get(id)));
  return h(
    "article.event-card",
    { "data-track-card": track.id, "aria-label": track.label },
    header,
    h("p.muted.takes-part", {}, own.length ? ["Own events: ", joined(own)] : "No own events."),
    list(track.sequences, track),
  );
}

function tray(ids) {
  const { tracks, mayEdit } = state.script;
  const hint = tracks.length ? !ids.length && mayEdit && "Drop sequences here." : NONE;
  return h(
    "article.event-card.tray",
    { "data-track-card": "", class: !ids.length && "empty", "aria-label": "No track" },
    h(
      "header",
      {},
      h("h3", {}, "No track"),
      h("span.muted.support", {}, counted(ids.length, "sequence")),
    ),
    hint && h("p.muted.takes-part", {}, hint),
    list(ids),
  );
}

/** Lists first the sequences that hold other tracks' events rather than their own track's. */
function list(ids, track) {
  const fit = (id) =>
    state.script.sequences
      .get(id)
      .reduce((sum, step) => sum + ({ own: 1, foreign: -1 }[bearing(step, track)] ?? 0), 0);
  const isDoubtful = (id) => fit(id) < 0;
  const found = ids.filter(sequenceMatches).sort((a, b) => isDoubtful(b) - isDoubtful(a));
  return h(
    "ol.sequences",
    { "data-pane": `track ${track?.id}` },
    found.map((id) => row(id, track)),
  );
}

function bearing(step, track) {
  const owner = step.event?.track;
  return owner && (owner === track ? "own" : "foreign");
}

function row(id, track) {
  const steps = state.script.sequences.get(id).map((step) => {
    const kind = bearing(step, track);
    const title = kind && `An event of "${step.event.track.label}"`;
    return h("bdi", { class: kind, title }, step.text);
  });
  return h(
    "li.wording",
    {
      "data-member": id,
      draggable: String(state.script.mayEdit),
      onclick: (click) => pick("sequences", [id], click),
    },
    h("b", {}, words(id)),
    joined(steps, " › "),
  );
}
