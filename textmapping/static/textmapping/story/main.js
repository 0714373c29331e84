// The story page. It connects to the server, and draws itself anew on every change of state.

import { fill, h } from "../../loomcore/review/dom.js";
import { ask, connect, dropWaitingCommands } from "../../loomcore/review/queue.js";
import { drawToolbar, ignoreDoubleClicks, listenToKeys } from "./commands.js";
import { inspector } from "./inspector.js";
import { drawPath } from "./path_view.js";
import { select, showLayer, toNextDoubt } from "./selection.js";
import { allMentions, doubts, mentions, onChange, set, state } from "./state.js";
import { drawText, listenToMouse } from "./text_view.js";

const LAYERS = { events: "Events", participants: "Participants" };
const part = (id) => document.getElementById(id);

function tab([layer, title]) {
  const onclick = (click) => {
    click.preventDefault();
    showLayer(layer);
  };
  const isCurrent = layer === state.layer;
  const properties = { href: "#", "data-tab": layer, "aria-current": isCurrent && "page", onclick };
  const left = doubts(layer).length;
  const badge = h("span.badge", { class: !left && "good" }, left ? `${left} to check` : "✓");
  return h("a", properties, `${title} `, mentions(layer).length > 0 && badge);
}

function progress() {
  const max = allMentions().length;
  const value = allMentions().filter((one) => one.confirmed).length;
  const bar = h("progress", { value, max, "aria-label": "Confirmed" });
  return max > 0 && [`${value} of ${max} confirmed`, bar];
}

function showReply({ story, refusal }) {
  if (!story) return;
  // The graph on the page is that of one version.
  if (story.version !== state.story.version) {
    dropWaitingCommands();
    if (refusal) alert(refusal); // A notice would go with the page.
    location.reload();
  }
  set({ story });
}

const pass = new URLSearchParams(location.search).get("pass") ?? "";
const query = () => ({ pass, version: state.story.version });
const selection = () => ({ layer: state.layer, span: state.span });
connect({ query, seen: () => state.story.seen, show: showReply, selection, select: set });
set({ story: JSON.parse(part("document").textContent) });

const graph = JSON.parse(part("graph").textContent);
if (graph) {
  const draw = () => drawPath(part("script"), graph);
  onChange(draw);
  new ResizeObserver(draw).observe(part("script"));
}
onChange(() => {
  fill(part("layers"), Object.entries(LAYERS).map(tab));
  fill(part("review-progress"), progress());
  drawText(part("story"));
  fill(part("inspector"), inspector());
  drawToolbar(part("toolbar"));
});
listenToKeys();
listenToMouse(part("story"));
ignoreDoubleClicks(part("editor"));

const linked = allMentions().find((one) => location.hash === `#${one.layer}-${one.span[0]}`);
if (linked) select(linked);
else toNextDoubt();
// The server reads the script's steps on first use. Have it do so before the first edit.
if (graph && state.story.mayEdit) ask("patterns", { start: 0 }).catch(() => {});
