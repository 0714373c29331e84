// The bar below the views.

import { fill, h } from "../../loomcore/review/dom.js";
import { inTurn } from "../../loomcore/review/queue.js";
import { commands } from "./commands.js";
import { showKeys } from "./keys.js";
import { redo, undo } from "./server.js";
import { state } from "./state.js";

export function drawToolbar() {
  const { subject, list } = commands();
  const { script } = state;
  fill(
    document.getElementById("toolbar"),
    h("span.subject", {}, script.mayEdit ? subject : "You can look, but not edit"),
    list.map(([key, title, action]) => button(key, title, action)),
    h("span.spacer"),
    script.mayEdit && [
      button("z", "Undo", undo, { disabled: !script.undo, title: script.undo }),
      button("Z", "Redo", redo, { disabled: !script.redo, title: script.redo }),
    ],
    button("?", "Keys", showKeys),
  );
}

function button(key, title, action, properties = {}) {
  const hint = h("kbd", { "aria-hidden": "true" }, key.replace("Z", "⇧z"));
  return h("button.button", { ...properties, onclick: () => inTurn(action) }, title, hint);
}
