// Helpers that build elements. People's words only ever become text nodes, never markup.

export function h(tagAndClasses, properties = {}, ...children) {
  const [tag, ...classes] = tagAndClasses.split(".");
  const element = document.createElement(tag || "div");
  element.classList.add(...classes);
  for (const [name, value] of Object.entries(properties)) {
    if (value === undefined || value === null || value === false) continue;
    if (name.startsWith("on")) element.addEventListener(name.slice(2), value);
    else if (name === "class") element.classList.add(value);
    else element.setAttribute(name, value === true ? "" : value);
  }
  fill(element, children);
  return element;
}

export function fill(element, ...children) {
  element.replaceChildren(...children.flat(Infinity).filter((child) => child || child === "0"));
}

export const words = (text) => h("bdi", {}, text);

export const joined = (items, separator = ", ") =>
  items.map((item, index) => [index > 0 && separator, item]);

export const counted = (number, noun) =>
  `${number.toLocaleString("en")} ${noun}${number === 1 ? "" : "s"}`;

/** Runs `change`, and keeps the scroll positions of the panes that it replaces. */
export function keepingScroll(change) {
  const panes = () => [...document.querySelectorAll("[data-pane]")];
  const offsets = new Map(panes().map((p) => [p.dataset.pane, [p.scrollLeft, p.scrollTop]]));
  change();
  for (const pane of panes()) pane.scrollTo(...(offsets.get(pane.dataset.pane) ?? [0, 0]));
}

/** Tells whether a key press is text for a field or a dialog, and so is no command. */
export const isTyping = (press) =>
  Boolean(
    document.querySelector("dialog[open]") ||
      press.target.closest("input:not([type=range], [type=checkbox]), select, textarea"),
  );
