// The story page. Every change of state draws it anew.

import { drawToolbar, listenToKeys } from "./commands.js";
import { inspector } from "./inspector.js";
import { drawPath } from "./path_view.js";
import { ask } from "./server.js";
import { doubts, mentions, onChange, select, set, state } from "./state.js";
import { drawText, listenToMouse } from "./text_view.js";
import { showLayer, toNextDoubt } from "./walking.js";
import { fill, h } from "./workbench.js";

const LAYERS = { events: "Events", participants: "Participants" };
const part = (id) => document.getElementById(id);

function drawTabs() {
  fill(
    part("layers"),
    Object.entries(LAYERS).map(([layer, title]) => {
      const onclick = (click) => {
        click.preventDefault();
        showLayer(layer);
      };
      const left = doubts(layer).length;
      const badge =
        mentions(layer).length > 0 &&
        h("span.badge", { class: !left && "good" }, left ? `${left} to check` : "✓");
      return h(
        "a",
        { href: "#", "data-tab": layer, "aria-current": layer === state.layer && "page", onclick },
        `${title} `,
        badge,
      );
    }),
  );
  const all = Object.values(state.story.mentions).flat();
  const value = all.filter((one) => one.confirmed).length;
  fill(
    part("review-progress"),
    all.length > 0 && [
      `${value} of ${all.length} confirmed`,
      h("progress", { value, max: all.length, "aria-label": "Confirmed" }),
    ],
  );
}

set({ story: JSON.parse(part("document").textContent) });
const graph = JSON.parse(part("graph").textContent);
if (graph) {
  const draw = () => drawPath(part("script"), graph);
  onChange(draw);
  new ResizeObserver(draw).observe(part("script"));
}
onChange(() => {
  drawTabs();
  drawText(part("story"));
  fill(part("inspector"), inspector());
  drawToolbar(part("toolbar"));
});
listenToKeys();
listenToMouse(part("story"));

const linked = Object.values(state.story.mentions)
  .flat()
  .find((one) => location.hash === `#${one.layer}-${one.span[0]}`);
if (linked) select(linked);
else toNextDoubt();
// The server reads the script's steps on first use. Have it do so before the first edit.
if (graph && state.story.mayEdit) ask("patterns", { start: 0 }).catch(() => {});
