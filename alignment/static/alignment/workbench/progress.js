// How far the review has come, and the short cut through it.

import { counted, h } from "../../loomcore/review/dom.js";
import { acceptConfident } from "./editing.js";
import { state } from "./state.js";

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
        { onclick: acceptConfident },
        `Accept ${counted(confident.length, "confident event")}`,
      ),
  );
}
