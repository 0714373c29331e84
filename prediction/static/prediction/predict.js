// What JavaScript adds to the Predict page. The form works without it.

const form = document.getElementById("ask");
const gapButton = document.getElementById("insert-gap");
const length = document.getElementById("length");
// An example replaces the field, so it is looked up each time.
const field = () => document.getElementById("text");

function showLength() {
  const [count, limit] = [[...field().value].length, Number(length.dataset.limit)];
  const [shown, most] = [count, limit].map((number) => number.toLocaleString("en"));
  length.textContent = count > 0.8 * limit ? `${shown} of ${most} characters` : "";
  length.classList.toggle("over", count > limit);
}

function insertGap() {
  const text = field();
  const { gap } = gapButton.dataset;
  const space = /\S$/.test(text.value.slice(0, text.selectionStart)) ? " " : "";
  const onward = /^[\s.,;!?]/.test(text.value.slice(text.selectionEnd)) ? "" : " ";
  text.setRangeText(space + gap + onward, text.selectionStart, text.selectionEnd, "end");
  text.focus();
}

function showProblem(message) {
  const note = Object.assign(document.createElement("p"), {
    className: "card problem",
    role: "alert",
  });
  note.textContent = message;
  document.getElementById("answer").replaceChildren(note);
}

// The server loads the parser and the model while the person is still typing.
function warmUp() {
  const body = new FormData(form);
  body.set("text", "I woke up.");
  fetch(form.action, { method: "POST", body, headers: { "HX-Request": "true" } }).catch(() => {});
}

gapButton.hidden = false;
gapButton.addEventListener("click", insertGap);
form.addEventListener("input", showLength);
form.addEventListener("input", warmUp, { once: true });
form.addEventListener("htmx:afterRequest", showLength);
form.addEventListener("keydown", (event) => {
  if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) form.requestSubmit();
});
form.addEventListener("htmx:sendError", () =>
  showProblem("The server can't be reached. Try again."),
);
document.addEventListener("htmx:responseError", ({ detail: { xhr } }) => {
  const cause = xhr.status === 401 ? "You are logged out" : `The server refused (${xhr.status})`;
  showProblem(`${cause}. Copy your text, and reload the page.`);
});

// Training again and cancelling must not cost the typed text.
document.addEventListener("submit", async (event) => {
  const state = event.target.closest("#model-state");
  if (!state || event.defaultPrevented) return;
  event.preventDefault();
  const address = event.submitter?.getAttribute("formaction") ?? event.target.action;
  await fetch(address, { method: "POST", body: new FormData(event.target), redirect: "manual" });
  state.dispatchEvent(new Event("training-changed"));
});
