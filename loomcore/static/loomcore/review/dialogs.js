// The dialogs of the review pages. Each resolves to its answer, or to undefined if closed.

import { fill, h, words } from "./dom.js";
import { lendNotice } from "./notice.js";
import { dropWaitingCommands } from "./queue.js";

const MAX_LABEL_LENGTH = 100;

/**
 * `build(answer)` gives the content. With `store`, the dialog stays open, with all that was
 * entered, until `store(value)` resolves to something true, as `send` does for a stored edit.
 */
export function dialog(title, build, store = () => true) {
  dropWaitingCommands();
  return new Promise((resolve) => {
    const close = (value) => {
      returnNotice();
      box.remove();
      resolve(value);
    };
    const answer = async (value) => {
      if (value === undefined) return close();
      if (content.inert) return;
      const [focused, stored] = [document.activeElement, store(value)];
      if (stored === true) return close(value);
      content.inert = true;
      if (await stored) return close(value);
      content.inert = false;
      focused.focus();
    };
    const content = h(".stack", {}, h("h2", { dir: "auto" }, title), build(answer));
    const onmousedown = (press) => press.target === box && press.detail < 2 && close();
    const properties = { "aria-label": title, onclose: () => close(), onmousedown };
    const box = h("dialog.workbench-dialog", properties, content);
    box.addEventListener("click", ignoreSecondClick, { capture: true });
    const returnNotice = lendNotice(box);
    document.body.append(box);
    box.showModal();
  });
}

/** A double click's second half would hit what its first half opened or moved. */
function ignoreSecondClick(click) {
  if (click.detail < 2) return;
  click.preventDefault();
  click.stopPropagation();
}

export const textField = (properties) =>
  h("input.field", {
    autofocus: true,
    dir: "auto",
    maxlength: MAX_LABEL_LENGTH,
    autocomplete: "off",
    ...properties,
  });

export function form(action, submit, cancel, ...fields) {
  const onsubmit = (event) => {
    event.preventDefault();
    submit();
  };
  const buttons = [
    h("button.button.primary", {}, action),
    h("button.button", { type: "button", onclick: () => cancel() }, "Cancel"),
  ];
  return h("form.stack", { onsubmit }, fields, h(".row", {}, buttons));
}

/** `ifEmpty` says what an empty answer means. Without it, an answer is required. */
export function askText(title, { value, action, ifEmpty, store }) {
  const build = (answer) => {
    const field = textField({
      value,
      required: !ifEmpty,
      placeholder: ifEmpty,
      "aria-label": title,
      onfocus: () => field.select(),
    });
    return form(action, () => answer(field.value), answer, field);
  };
  return dialog(title, build, store);
}

/** Lists a page's keys, given as [keys, meaning]. */
export function showKeys(rows) {
  const row = ([keys, meaning]) => h("tr", {}, h("th.keys", {}, keys), h("td", {}, meaning));
  return dialog("Keys", () => h("table.plain-table", {}, rows.map(row)));
}

/** Options are { label, hint, value }. `more` gives further ones for the typed text. */
export function choose(title, options, more = () => [], store) {
  const build = (answer) => {
    let shown, active;
    const list = h("ul.options", { role: "listbox" });
    const activate = (index) => {
      active = (index + shown.length) % shown.length || 0;
      for (const [i, item] of [...list.children].entries()) item.ariaSelected = i === active;
      list.children[active]?.scrollIntoView({ block: "nearest" });
    };
    const oninput = () => {
      const typed = field.value.trim();
      const parts = typed.toLowerCase().split(/\s+/);
      const fitting = options.filter(({ label }) =>
        parts.every((part) => label.toLowerCase().includes(part)),
      );
      const startsSo = ({ label }) => label.toLowerCase().startsWith(typed.toLowerCase());
      shown = [...fitting.sort((a, b) => startsSo(b) - startsSo(a)), ...more(typed)];
      fill(
        list,
        shown.map(({ label, hint, value }) =>
          h(
            "li",
            { role: "option", onclick: () => answer(value) },
            words(label),
            h("span.muted", {}, hint),
          ),
        ),
      );
      activate(0);
    };
    const onkeydown = (event) => {
      const move = { ArrowDown: 1, ArrowUp: -1 }[event.key];
      if (move) activate(active + move);
      else if (event.key === "Enter" && shown.length && !event.isComposing)
        answer(shown[active].value);
      else return;
      event.preventDefault();
    };
    const field = textField({
      oninput,
      onkeydown,
      placeholder: "Type to find",
      "aria-label": title,
    });
    oninput();
    return [field, list];
  };
  return dialog(title, build, store);
}

/** Calls `move(id, label)` with an option's value, or with null and the label of a new `noun`. */
export function chooseOrName(title, options, noun, move) {
  const fresh = (label) => [
    { label: label ? `New ${noun} "${label}"` : `New ${noun}`, value: { label } },
  ];
  const store = (value) => {
    const sending = value.label === undefined ? move(value) : move(null, value.label || null);
    // Only a typed label is work that a refusal would lose.
    return value.label ? sending : true;
  };
  return choose(title, options, fresh, store);
}
