// The dialog that shows a proposed split and lets the reviewer mend it.

import { dialog, form, textField } from "../../loomcore/review/dialogs.js";
import { counted, fill, h, words } from "../../loomcore/review/dom.js";
import { ask } from "../../loomcore/review/queue.js";
import { fold, stepKey } from "./script.js";

/** `store` gets the steps that leave and their label. The dialog closes once it succeeds. */
export async function askSplit(event, store) {
  const proposed = new Set((await ask("split", { event: event.id })).steps.map(stepKey));
  const wordings = fold(event.steps).sort((a, b) => b.steps.length - a.steps.length);
  const leaving = new Set(
    wordings.filter(({ steps }) => steps.some((step) => proposed.has(step.key))),
  );
  const sides = h(".sides");

  function flip(wording) {
    if (!leaving.delete(wording)) leaving.add(wording);
    draw();
    sides
      .querySelector(`[data-index="${wordings.indexOf(wording)}"]`)
      .focus({ preventScroll: true });
  }

  function side(title, own) {
    const chips = own.map((wording) =>
      h(
        "button.wording",
        { type: "button", "data-index": wordings.indexOf(wording), onclick: () => flip(wording) },
        words(wording.text),
        wording.steps.length > 1 && h("b", {}, `×${wording.steps.length}`),
      ),
    );
    const size = counted(own.flatMap(({ steps }) => steps).length, "step");
    return h(
      "section",
      { "aria-label": title },
      h("h3", {}, `${title}: ${size}`),
      h(".chips", {}, chips),
    );
  }

  function draw() {
    const [stay, leave] = [false, true].map((leaves) =>
      wordings.filter((one) => leaving.has(one) === leaves),
    );
    fill(sides, side("Stay", stay), side("New event", leave));
  }

  draw();
  const build = (answer) => {
    const field = textField({
      placeholder: "A label for the new event (optional)",
      "aria-label": "Label",
    });
    const submit = () =>
      answer({
        steps: [...leaving].flatMap(({ steps }) => steps),
        label: field.value.trim() || null,
      });
    return form(
      "Split",
      submit,
      answer,
      h("p.muted", {}, "This is a proposal. Click a wording to send it to the other side."),
      sides,
      field,
    );
  };
  return dialog(`Split "${event.label}"`, build, store);
}
