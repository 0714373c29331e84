// The review queue by keyboard. A decided answer stays in view, so that a slip is easy to mend.

const form = document.getElementById("queue");
const answers = [...form.querySelectorAll(".answer")];
const box = (answer) => answer.querySelector("[name=answer]");
let current = 0;
let sending = Promise.resolve();

function goTo(index, focus = true) {
  if (!answers[index]) return index > 0 && document.getElementById("next-page")?.focus();
  answers[current].classList.remove("current");
  current = index;
  answers[current].classList.add("current");
  if (!focus) return;
  answers[index].focus({ preventScroll: true });
  answers[index].scrollIntoView({ block: "nearest" });
}

function showCounts(counts) {
  for (const link of document.querySelectorAll("[data-view]")) {
    link.textContent = `${link.dataset.view} (${counts[link.dataset.view]})`;
  }
  const unflagged = document.getElementById("unflagged");
  unflagged?.replaceChildren(counts.unflagged);
  if (!counts.unflagged) unflagged?.closest("button").remove();
}

async function send(body, state) {
  const status = document.getElementById("queue-status");
  try {
    const response = await fetch(form.action, {
      method: "POST",
      body,
      headers: { Accept: "application/json" },
    });
    const { answers: decided, counts } = await response.json();
    showCounts(counts);
    for (const answer of answers) {
      if (decided.includes(Number(answer.dataset.id))) answer.dataset.state = state;
    }
    status.className = "muted";
    status.textContent = `${state === "keep" ? "Kept" : "Excluded"} ${decided.length}.`;
  } catch {
    status.className = "problem";
    status.textContent = "That wasn't saved. Reload the page.";
  }
}

function decide(state, whom, chosen) {
  const body = new URLSearchParams({
    csrfmiddlewaretoken: form.elements.csrfmiddlewaretoken.value,
  });
  body.set("verdict", `${state}:${whom}`);
  for (const answer of chosen) body.append("answer", answer.dataset.id);
  sending = sending.then(() => send(body, state)); // In order, so that the last key wins.
}

function decideByKey(state, forPeople) {
  const selected = answers.filter((answer) => box(answer).checked);
  decide(state, forPeople ? "people" : "selected", selected.length ? selected : [answers[current]]);
  for (const answer of selected) box(answer).checked = false;
  document.getElementById("select-all").checked = false;
  if (!selected.length) goTo(current + 1);
}

const KEYS = {
  j: () => goTo(current + 1),
  k: () => goTo(current - 1),
  x: () => box(answers[current]).click(),
  a: (event) => decideByKey("keep", event.shiftKey),
  e: (event) => decideByKey("exclude", event.shiftKey),
};

if (answers.length) {
  goTo(0, false);
  document.addEventListener("keydown", (event) => {
    const action = KEYS[event.key.toLowerCase()];
    const isTyping = event.target.matches("input:not([type=checkbox]), textarea");
    if (!action || isTyping || event.ctrlKey || event.metaKey || event.altKey) return;
    event.preventDefault();
    action(event);
  });
  form.addEventListener("click", (event) => {
    const answer = event.target.closest(".answer");
    if (!answer) return;
    goTo(answers.indexOf(answer), false);
    if (event.target.name !== "verdict") return;
    event.preventDefault();
    decide(event.target.value.split(":")[0], "selected", [answer]);
  });
  document.getElementById("select-all").addEventListener("change", (event) => {
    for (const answer of answers) box(answer).checked = event.target.checked;
  });
}
