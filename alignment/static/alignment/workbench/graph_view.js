// The graph, as Graphviz lays it out on the server, beside the steps behind the selection.

import { counted, fill, h } from "../../loomcore/review/dom.js";
import { ask, inTurn } from "../../loomcore/review/queue.js";
import { inspector } from "./inspector.js";
import { panAndZoom } from "./pan_zoom.js";
import { matches, pick, select, set, state } from "./state.js";

const canvas = h(".canvas");
const camera = panAndZoom(canvas, () => select({}));
const side = h(".sets", { "data-pane": "inspector" });
const sliders = { rare: slider("rare", "Events from"), weak: slider("weak", "Edges from") };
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
      sliders.rare.element,
      sliders.weak.element,
      hidden,
      h(
        "span.zoom",
        {},
        zoom.map(([sign, name, onclick]) =>
          h("button.button.small", { onclick, "aria-label": name }, sign),
        ),
      ),
    ),
  ),
  side,
);
let drawn;

export function draw() {
  const { graph } = state.script;
  if (!graph) fetchGraph();
  else if (graph !== drawn) {
    drawn = graph;
    drawGraph(graph);
  }
  for (const node of canvas.querySelectorAll("[data-event]")) {
    const event = state.script.byId.get(node.dataset.event);
    node.classList.toggle(
      "faded",
      !event || !(matches(event.label) || event.steps.some((step) => matches(step.text))),
    );
  }
  fill(side, inspector());
  return frame;
}

export function follow({ reveal }) {
  const shown = [...side.querySelectorAll("[data-steps]")];
  // A click on a step in the inspector must not redraw it under the pointer.
  if (state.steps.length && shown.length && !reveal) return;
  fill(side, inspector());
  if (!state.steps.length) side.scrollTo(0, 0);
}

function fetchGraph() {
  inTurn(async () => {
    const { script } = state;
    script.graph = await ask("graph", { seen: script.state });
    set({});
  });
}

function drawGraph(graph) {
  const svg = new DOMParser().parseFromString(graph.svg, "image/svg+xml").documentElement;
  const { byId, events, sequences, edges } = state.script;
  for (const title of svg.querySelectorAll("title")) title.textContent = "";
  graph.events.forEach((id, index) => {
    const [node, event] = [svg.querySelector(`#event-${index}`), byId.get(id)];
    node.dataset.event = id;
    node.classList.toggle("optional", event.optional);
    node.classList.toggle("confirmed", event.confirmed);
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
  sliders.rare.show(graph.rare, Math.max(...events.map((event) => event.support)));
  sliders.weak.show(graph.weak, Math.max(...edges.map(([, , count]) => count)));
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
  const input = h("input", { type: "range", min: 0, oninput, onchange, "aria-label": title });
  const show = (value, max) => {
    input.max = Math.max(max, 1);
    output.value = input.value = value;
  };
  return {
    show,
    element: h("label", { title: "Hides what fewer sequences hold" }, title, input, output),
  };
}
