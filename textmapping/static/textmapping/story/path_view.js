// The view of the script's graph. It has an event a row, so it stays legible in a narrow pane.
// The script's order runs down the right, and the story's path down the left.

import { fill, h, words } from "../../loomcore/review/dom.js";
import { select } from "./selection.js";
import { path, selected, state } from "./state.js";

const [MIN_ROW, MAX_ROW, GAP, PADDING] = [19, 32, 4, 8];
const SIDE = 44;

export function drawPath(box, { events, edges, sequences }) {
  const step = Math.min(
    MAX_ROW,
    Math.max(MIN_ROW, Math.floor((box.clientHeight - 2 * PADDING) / events.length)),
  );
  const middle = (row) => PADDING + (row + 0.5) * step;
  const rows = new Map(events.map(([id], row) => [id, row]));
  const stops = path().filter((stop) => rows.has(stop.type));
  const current = stops.find((stop) => stop.mentions.includes(selected()));

  /** `side` is -1 for the left and 1 for the right. An arc leaves below the one that arrives. */
  function arc(from, to, side, attributes) {
    const x = side < 0 ? SIDE - 1 : box.clientWidth - SIDE;
    const bow = x + side * Math.min(SIDE * 1.25, 3 + 12 * Math.sqrt(Math.abs(to - from)));
    const lean = 2 * Math.sign(to - from);
    const [y1, y2] = [middle(from) + lean, middle(to) - lean];
    return shape("path", { d: `M${x} ${y1}C${bow} ${y1} ${bow} ${y2} ${x} ${y2}`, ...attributes });
  }

  const order = edges.map(([from, to, count]) =>
    arc(from, to, 1, {
      class: classes("order", { selected: [from, to].includes(rows.get(current?.type)) }),
      "stroke-width": 0.7 + (2 * count) / Math.max(sequences, 1),
    }),
  );
  const legs = stops.slice(1).map((stop, index) => {
    const [from, to] = [rows.get(stops[index].type), rows.get(stop.type)];
    return arc(from, to, -1, {
      class: classes("leg", { back: to < from, selected: stop === current }),
      "marker-end": "url(#arrow)",
    });
  });
  const boxes = events.map((event, row) => {
    const style = `top: ${middle(row) - (step - GAP) / 2}px; height: ${step - GAP}px; inset-inline: ${SIDE}px`;
    return eventBox(
      event,
      stops.filter((stop) => stop.type === event[0]),
      current,
      style,
      sequences,
    );
  });
  fill(
    box,
    shape(
      "svg",
      { width: box.clientWidth, height: middle(events.length - 0.5) + PADDING },
      arrow(),
      ...order,
      ...legs,
    ),
    boxes,
  );
  // On a phone the pane shows every row, and it is the page that would scroll.
  const scrolls = box.scrollHeight > box.clientHeight;
  if (scrolls) box.querySelector(".event.selected")?.scrollIntoView({ block: "nearest" });
}

function eventBox([id, label, support], stops, current, style, sequences) {
  const own = stops.flatMap((stop) => stop.mentions);
  const flags = {
    told: own.length,
    unsaid: state.story.implied.some(([type]) => type === id),
    selected: stops.includes(current),
  };
  const onclick = () => own.length && select(own[(own.indexOf(selected()) + 1) % own.length]);
  const title = `${label}: in ${support} of ${sequences} sequences`;
  return h(
    classes("div.event", flags).replaceAll(" ", "."),
    { style, onclick, title },
    own.length > 0 && h("b", {}, stops.map((stop) => stop.number).join(", ")),
    words(label),
    h("small", {}, `${support}`),
  );
}

const classes = (first, flags) =>
  [first, ...Object.keys(flags).filter((name) => flags[name])].join(" ");

const arrow = () =>
  shape(
    "marker",
    {
      id: "arrow",
      refX: 6,
      refY: 3,
      markerWidth: 6,
      markerHeight: 6,
      markerUnits: "userSpaceOnUse",
    },
    shape("path", { d: "M0 0L6 3L0 6Z" }),
  );

function shape(tag, attributes, ...children) {
  const element = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  element.append(...children);
  return element;
}
