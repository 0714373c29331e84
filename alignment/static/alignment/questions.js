// The question queue's keys. The server draws everything else.

const queue = document.getElementById("queue");

// Caught on the way down, before the admin's own shortcuts see the key.
window.addEventListener(
  "keydown",
  (press) => {
    const key = press.key?.toLowerCase();
    const isChord =
      press.altKey || press.shiftKey || (key !== "z" && (press.ctrlKey || press.metaKey));
    // A key that is held down would answer questions that nobody has read.
    if (isChord || press.repeat || press.target.closest("input, select, textarea")) return;
    const button = [...queue.querySelectorAll("[aria-keyshortcuts]")].find(
      (one) => one.ariaKeyShortcuts === key,
    );
    if (!button) return;
    press.preventDefault();
    press.stopPropagation();
    button.click();
  },
  true,
);

function complain(message) {
  Object.assign(document.getElementById("refusal"), { hidden: false, textContent: message });
}

queue.addEventListener("htmx:responseError", () =>
  complain("The server didn't take that. Reload the page, and log in again if it asks you to."),
);
queue.addEventListener("htmx:sendError", () =>
  complain("The server can't be reached. Try again in a moment."),
);
queue.addEventListener("htmx:afterSwap", () => {
  if (document.querySelector("[data-approval=current]"))
    htmx.trigger(document.body, "approval-changed");
});
// A realignment changes the questions.
document.body.addEventListener("job-ended", () =>
  htmx.ajax("GET", location.href, { target: queue, select: "#queue > *" }),
);
// An answer that is sent again, because its reply was lost, is not stored again.
queue.addEventListener("htmx:configRequest", ({ detail }) => {
  const pressed = [...queue.querySelectorAll("button")].indexOf(detail.triggeringEvent?.submitter);
  if (pressed >= 0) detail.headers["Idempotency-Key"] = pressed + queue.elements.key.value.slice(1);
});
