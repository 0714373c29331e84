// The alignment table: sequences against events. Rows are added as they scroll into reach.

import { h, words } from "../../loomcore/review/dom.js";
import { eventHandle } from "./cards.js";
import { outOfOrder } from "./script.js";
import { matches, selectedSteps, set, state } from "./state.js";
import { stepElement } from "./wordings.js";

const ROWS_AT_ONCE = 25;
const RARE_SHARE = 0.1;
let rowCount = ROWS_AT_ONCE;

/** A rare event's column stays narrow until it is selected. */
const isRare = (event) => !state.q && event.support < RARE_SHARE * state.script.sequences.size;

export function draw(onMoreRows) {
  const { events, sequences } = state.script;
  const pinned = sequences.get(state.pin);
  const rest = [...sequences.values()].filter(
    (steps) => steps !== pinned && steps.some((step) => matches(step.text)),
  );
  const [chosen] = selectedSteps();
  rowCount = Math.max(rowCount, rest.indexOf(sequences.get(chosen?.sequence)) + 1);
  const rows = (from, to) => rest.slice(from, to).map((steps) => row(steps, pinned));
  const body = h("tbody", {}, rows(0, rowCount));
  const onscroll = ({ target: pane }) => {
    if (rowCount >= rest.length || pane.scrollTop + 1.5 * pane.clientHeight < pane.scrollHeight)
      return;
    body.append(...rows(rowCount, rowCount + ROWS_AT_ONCE));
    rowCount += ROWS_AT_ONCE;
    onMoreRows();
  };
  const heads = h(
    "tr",
    {},
    h("th", { scope: "col" }, "Sequence"),
    events.map(head),
    h("th", { "data-tray": true, scope: "col" }, "Unassigned"),
  );
  return h(
    ".pane.table-view",
    {},
    h(
      ".scroller",
      { "data-pane": "table", onscroll },
      h("table", {}, h("thead", {}, heads, pinned && row(pinned)), body),
    ),
    h(
      "p.table-key.muted",
      {},
      h("span.cell-step.out-of-order", {}, "Out of the script's order"),
      h("span.cell-step.doubtful", {}, "Doubtful"),
      pinned
        ? h("span.cell-step.differs", {}, "Only one of this and the pinned sequence has the event")
        : "Click a sequence's id to pin it, or a narrow column to widen it.",
    ),
  );
}

function head(event) {
  const { size } = state.script.sequences;
  return h(
    "th",
    {
      ...eventHandle(event),
      scope: "col",
      "data-event": event.id,
      class: isRare(event) ? "rare" : event.optional && "optional",
      title: event.label,
    },
    h(
      "span.column-support",
      { style: `--share: ${(100 * event.support) / size}%` },
      `${event.support}`,
    ),
    words(event.label),
  );
}

function row(steps, pinned) {
  const id = steps[0].sequence;
  const [cells, strays, isPinned] = [
    Map.groupBy(steps, (step) => step.event),
    outOfOrder(steps),
    id === state.pin,
  ];
  const onclick = () => set({ pin: isPinned ? "" : id });
  const cell = (event) =>
    h(
      event && isRare(event) ? "td.rare" : "td",
      {
        [event ? "data-event" : "data-tray"]: event?.id ?? true,
        class:
          pinned &&
          event &&
          cells.has(event) !== pinned.some((step) => step.event === event) &&
          "differs",
      },
      cells.get(event)?.map((step) => stepCell(step, strays.has(step))),
    );
  return h(
    "tr",
    { class: isPinned && "pinned" },
    h(
      "th",
      { scope: "row" },
      h(
        "button",
        { onclick, title: id, "aria-label": `${isPinned ? "Unpin" : "Pin"} sequence ${id}` },
        words(id),
      ),
    ),
    [...state.script.events, undefined].map(cell),
  );
}

function stepCell(step, isStray) {
  const classes = [
    isStray && "out-of-order",
    step.doubtful && "doubtful",
    state.q && matches(step.text) && "found",
  ];
  const title = `${step.position}. ${step.text}${step.also ? ` (also: ${step.also.label})` : ""}`;
  return stepElement(
    ["span.cell-step", ...classes.filter(Boolean)].join("."),
    [step],
    { title },
    h("b", {}, `${step.position}`),
    words(step.text),
  );
}
