// The script page. It draws the open view whenever the state changes.

import { keepingScroll } from "../../loomcore/review/dom.js";
import * as events from "./events_view.js";
import * as graph from "./graph_view.js";
import { listenToDoubleClicks, listenToDrags } from "./mouse.js";
import * as participants from "./participants_view.js";
import { keepUp } from "./requests.js";
import * as scenes from "./scenes_view.js";
import { readScript } from "./script.js";
import { markSelection, revealSelection } from "./selection.js";
import { on, set, state } from "./state.js";
import * as table from "./table_view.js";
import { drawToolbar, listenToKeys } from "./toolbar.js";
import * as tracks from "./tracks_view.js";

const VIEWS = { graph, events, table, participants, tracks, scenes };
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

const whereabouts = () => JSON.stringify([state.view, state.events, state.steps, state.sequences]);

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
listenToDoubleClicks(document.getElementById("editor"));
keepUp();

// Unfold hides the page until Alpine has started, and nothing hidden can be scrolled to.
new ResizeObserver(revealSelection).observe(view);
set({
  script: readScript(JSON.parse(document.getElementById("document").textContent)),
  view: Object.hasOwn(VIEWS, state.view) ? state.view : "graph",
});
