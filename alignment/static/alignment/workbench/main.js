// Ties the views to the state.

import { keepingScroll } from "../../loomcore/review/dom.js";
import { listenToDrags } from "./dragging.js";
import * as events from "./events_view.js";
import * as graph from "./graph_view.js";
import { listenToKeys } from "./keys.js";
import { markSelection, revealSelection } from "./marking.js";
import * as participants from "./participants_view.js";
import { readScript } from "./script.js";
import { keepUp } from "./server.js";
import { on, set, state } from "./state.js";
import * as table from "./table_view.js";
import { drawToolbar } from "./toolbar.js";

const VIEWS = { graph, events, table, participants };
const view = document.getElementById("view");
const search = document.getElementById("search");
const tabs = [...document.querySelectorAll("[data-tab]")].filter((tab) => tab.dataset.tab in VIEWS);
let revealed;

on("script", () => {
  keepingScroll(() => {
    const drawn = VIEWS[state.view].draw(markSelection);
    if (drawn !== view.firstChild) view.replaceChildren(drawn);
  });
  for (const tab of tabs) tab.ariaCurrent = tab.dataset.tab === state.view ? "page" : null;
  showSelection(revealed !== whereabouts());
});

on("selection", (options) => {
  VIEWS[state.view].follow?.(options);
  showSelection(options.reveal);
});

const whereabouts = () => JSON.stringify([state.view, state.events, state.steps]);

function showSelection(reveal) {
  markSelection();
  drawToolbar();
  if (reveal) revealSelection();
  revealed = whereabouts();
}

for (const tab of tabs) {
  tab.addEventListener("click", (click) => {
    if (click.ctrlKey || click.metaKey) return;
    click.preventDefault();
    set({ view: tab.dataset.tab });
  });
}
search.value = state.q;
search.addEventListener("input", () => set({ q: search.value }));
search.addEventListener(
  "keydown",
  ({ key }) => ["Enter", "ArrowDown", "Escape"].includes(key) && setTimeout(() => search.blur()),
);
listenToKeys(Object.keys(VIEWS));
listenToDrags(view);
keepUp();

// Unfold hides the page until Alpine has started, and nothing hidden can be scrolled to.
new ResizeObserver(revealSelection).observe(view);
set({
  script: readScript(JSON.parse(document.getElementById("document").textContent)),
  view: Object.hasOwn(VIEWS, state.view) ? state.view : "graph",
});
