// The graph, as Graphviz lays it out on the server, beside the steps behind the selection.

import { counted, fill, h } from "../../loomcore/review/dom.js";
import { notify } from "../../loomcore/review/notice.js";
import { ask } from "../../loomcore/review/queue.js";
import { cameraOn } from "./camera.js";
import { inspector } from "./inspector.js";
import { eventMatches, eventsInFocus, pick, requestQuery, select, set, state } from "./state.js";

const canvas = h(".canvas");
const camera = cameraOn(canvas, {
  start: () => nodeInFocus() ?? canvas.querySelector(".node:not(.optional)"),
  onBackgroundClick: () => select({}),
});
const side = h(".sets", { "data-pane": "inspector" });
const sliders = { rare: slider("rare", "Events from"), weak: slider("weak", "Edges from") };
const full = h("input", {
  type: "checkbox",
  onchange: () => {
    // Each picture has limits of its own.
    set({ full: full.checked ? "1" : "", rare: "", weak: "" });
    full.blur();
    fetchGraph();
  },
});
const hidden = h("span.muted");
const zoom = [
  ["−", "Zoom out", () => camera.zoom(1 / 1.3)],
  ["+", "Zoom in", () => camera.zoom(1.3)],
  ["Fit", "Fit", camera.fit],
];
const frame = h(
  ".graph-view",
  {},
  h(
    ".pane.graph",
    {},
    canvas,
    h(
      ".graph-tools",
      {},
      h("label", { title: "Every event, and the order among them" }, full, "Full graph"),
      sliders.rare.element,
      sliders.weak.element,
      hidden,
      h(
        "span.zoom",
        { "data-repeats": true },
        zoom.map(([sign, name, onclick]) =>
          h("button.button.small", { onclick, "aria-label": name }, sign),
        ),
      ),
    ),
  ),
  side,
);
let drawn;

// A download holds the picture that is on screen, or that the graph view would show.
document.addEventListener("pointerdown", aimDownload);
document.addEventListener("focusin", aimDownload);

function aimDownload({ target }) {
  const link = target.closest?.("a[data-download]");
  if (link) link.search = new URLSearchParams(state.script.graph?.query ?? requestQuery());
}

export function draw() {
  const { graph } = state.script;
  if (graph && graph !== drawn) {
    drawn = graph;
    drawGraph(graph);
  }
  if (!graph || lacksFocus()) fetchGraph();
  for (const node of canvas.querySelectorAll("[data-event]")) {
    const event = state.script.byId.get(node.dataset.event);
    node.classList.toggle("faded", !(event && eventMatches(event)));
  }
  fill(side, inspector());
  return frame;
}

export function follow({ reveal }) {
  if (lacksFocus()) fetchGraph();
  else if (reveal && nodeInFocus()) camera.reveal(nodeInFocus());
  const shown = [...side.querySelectorAll("[data-steps]")];
  // A click on a step in the inspector must not redraw it under the pointer.
  if (state.steps.length && shown.length && !reveal) return;
  fill(side, inspector());
  if (!state.steps.length) side.scrollTo(0, 0);
}

function nodeInFocus() {
  const id = eventsInFocus().at(-1)?.id;
  return id ? canvas.querySelector(`[data-event="${CSS.escape(id)}"]`) : null;
}

/** The server draws the selected event, however rare it is. */
const lacksFocus = () => eventsInFocus().length > 0 && !nodeInFocus();

/** Only the answer to a script's latest request is drawn. */
async function fetchGraph() {
  const [{ script }, request] = [state, JSON.stringify(requestQuery())];
  if (request === script.graphRequest) return;
  script.graphRequest = request;
  try {
    const graph = await ask("graph");
    if (request === script.graphRequest) script.graph = graph;
    if (script === state.script) set({});
  } catch (error) {
    script.graphRequest = null;
    notify(error.message, { problem: true });
  }
}

function drawGraph(graph) {
  const svg = new DOMParser().parseFromString(graph.svg, "image/svg+xml").documentElement;
  const { byId, events, sequences, edges } = state.script;
  for (const title of svg.querySelectorAll("title")) title.textContent = "";
  graph.events.forEach((id, index) => {
    const [node, event] = [svg.querySelector(`#event-${index}`), byId.get(id)];
    Object.assign(node.dataset, { event: id, handle: id });
    node.classList.toggle("confirmed", event.confirmed);
    node.classList.toggle("fragile", event.fragile);
    node.querySelector("title").textContent =
      `${event.label}: ${event.support} of ${sequences.size} sequences`;
    node.addEventListener("click", (click) => pick("events", [id], click));
  });
  graph.edges.forEach(([before, after, count], index) => {
    const edge = svg.querySelector(`#edge-${index}`);
    const grip = edge.querySelector("path").cloneNode();
    grip.classList.add("grip");
    edge.append(grip);
    Object.assign(edge.dataset, { before, after });
    edge.querySelector("title").textContent = `${counted(count, "sequence")} in this order`;
    edge.addEventListener("click", () => select({ edge: [before, after] }));
  });
  camera.show(svg);
  if (nodeInFocus() && svg.isConnected) camera.reveal(nodeInFocus());
  sliders.rare.show(graph.rare, Math.max(...events.map((event) => event.support)));
  sliders.weak.show(graph.weak, Math.max(...edges.map(([, , count]) => count)));
  full.checked = graph.full;
  sliders.weak.element.hidden = !graph.full;
  const missing = events.length - graph.events.length;
  fill(hidden, missing > 0 && `${counted(missing, "event")} hidden`);
}

function slider(name, title) {
  const output = h("output");
  const oninput = () => (output.value = input.value);
  const onchange = () => {
    state[name] = input.value;
    fetchGraph();
  };
  // After a drag, the arrow keys go back to moving the selection.
  const onpointerup = () => setTimeout(() => input.blur());
  const listeners = { oninput, onchange, onpointerup };
  const input = h("input", { type: "range", min: 0, ...listeners, "aria-label": title });
  const show = (value, max) => {
    input.max = Math.max(max, 1);
    output.value = input.value = value;
  };
  return {
    show,
    element: h("label", { title: "Hides what fewer sequences hold" }, title, input, output),
  };
}
