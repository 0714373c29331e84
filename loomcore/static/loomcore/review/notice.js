// The notice: one line about what just happened.

import { fill, h } from "./dom.js";

const SHOWN_MILLISECONDS = 3500;
const notice = document.getElementById("notice");
const home = notice.parentElement;
let timer;

const close = () => fill(notice);

export function notify(content, { problem = false, stay = problem } = {}) {
  const button =
    stay && h("button", { type: "button", onclick: close, "aria-label": "Close" }, "×");
  fill(notice, h("p", { class: problem && "refused" }, h("span", {}, content), button));
  clearTimeout(timer);
  if (!stay) timer = setTimeout(close, SHOWN_MILLISECONDS);
}

export function clearProblem() {
  if (notice.querySelector(".refused")) close();
}

/** An open dialog covers the page, so it shows the notice until it gives it back. */
export function lendNotice(holder) {
  close();
  holder.append(notice);
  return () => holder.contains(notice) && home.append(notice);
}
