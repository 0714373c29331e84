// What JavaScript adds to a task page. The form works without it.

import { keepDraft, restoreDraft } from "./drafts.js";
import { editSteps } from "./steps.js";
import { wordCounter } from "./words.js";

const form = document.getElementById("task");
const story = document.getElementById("story");
const list = document.getElementById("steps");
const { pasted, presses } = form.elements;

function showCount(count, minimum) {
  const counter = document.getElementById("count");
  counter.textContent = counter.dataset.text.replace("{count}", count);
  counter.classList.toggle("enough", count >= minimum);
}

function countWords() {
  const count = wordCounter(JSON.parse(story.dataset.counting));
  const show = () => showCount(count(story.value), story.dataset.min);
  story.addEventListener("input", show);
  show();
}

// The counts are form fields, so every draft carries them.
function countKeystrokes() {
  const add = (field, count) => (field.value = Number(field.value) + count);
  // Text that was written without scripts is taken as typed.
  presses.value ||= [...form.querySelectorAll("[name=step], [name=story]")]
    .map((one) => one.value)
    .join("").length;
  form.addEventListener(
    "paste",
    (event) => add(pasted, event.clipboardData.getData("text").length),
    { capture: true },
  );
  // Phone keyboards and input methods send no usable key events, but each of them sends this one.
  form.addEventListener(
    "input",
    (event) => {
      if (event.isTrusted && /^insert(?!FromPaste|FromDrop)/.test(event.inputType)) add(presses, 1);
    },
    { capture: true },
  );
}

// A mistake is about what was sent, so it goes as soon as that changes.
const dropMistake = () => document.getElementById("mistake")?.remove();
form.addEventListener("input", dropMistake);

// The field comes empty, so that a browser without scripts sends no count.
presses.value = presses.dataset.soFar;
if (form.dataset.draft) {
  if (restoreDraft(form)) dropMistake();
  keepDraft(form);
}
countKeystrokes();
if (list) editSteps(list, showCount);
if (story) countWords();
// Someone who judges many items by keyboard starts each at the options.
if (!document.querySelector("details[open], .mistake:not(:empty)")) {
  (form.querySelector("[name=choice]:checked") ?? form.querySelector("[name=choice]"))?.focus({
    preventScroll: true,
  });
}
