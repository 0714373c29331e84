// Asking the reviewer something. Each dialog resolves to its answer, or to undefined if closed.

import { fill, h, words } from "./dom.js";

const MAX_LABEL_LENGTH = 100;

export function dialog(title, build) {
  return new Promise((resolve) => {
    const answer = (value) => {
      box.remove();
      resolve(value);
    };
    const box = h(
      "dialog.workbench-dialog",
      {
        "aria-label": title,
        onclose: () => answer(),
        onmousedown: (e) => e.target === box && answer(),
      },
      h(".stack", {}, h("h2", { dir: "auto" }, title), build(answer)),
    );
    document.body.append(box);
    box.showModal();
  });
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

export function askText(title, value, action, ifEmpty) {
  return dialog(title, (answer) => {
    const field = textField({
      value,
      required: !ifEmpty,
      placeholder: ifEmpty,
      "aria-label": title,
      onfocus: () => field.select(),
    });
    return form(action, () => answer(field.value), answer, field);
  });
}

/** Options are { label, hint, value }. `more` gives further ones for the typed text. */
export function choose(title, options, more = () => []) {
  return dialog(title, (answer) => {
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
  });
}
