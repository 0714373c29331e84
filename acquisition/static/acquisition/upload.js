// The script of the Import and Variables pages. It hides a preview that couldn't be renewed, and says why.

const form = document.getElementById("import");
const preview = document.getElementById("preview");
const failure = document.getElementById("no-preview");

function fail(message, { needsLogin = false } = {}) {
  failure.querySelector("span").textContent = message;
  failure.querySelector("a").hidden = !needsLogin;
  // Only hidden, so that the roles chosen in it go along with the next try.
  [failure.hidden, preview.hidden] = [false, true];
}

form.addEventListener("htmx:sendError", () =>
  fail(
    "There is no preview, as the server can't be reached or the file has changed since you chose it.",
  ),
);
form.addEventListener("htmx:responseError", ({ detail: { xhr } }) => {
  if (xhr.status === 401)
    fail("Your session has ended. Log in in another tab, then try again.", { needsLogin: true });
  else if (xhr.status === 413)
    fail("The files are too large for one upload. Choose fewer, or split them.");
  else fail(`There is no preview, as the server answered with error ${xhr.status}.`);
});
document.addEventListener("htmx:afterSwap", ({ detail }) => {
  if (detail.target === preview) [failure.hidden, preview.hidden] = [true, false];
});

failure
  .querySelector("button")
  .addEventListener("click", () => form.dispatchEvent(new Event("change")));

// Logging in again renews the token that this page was drawn with.
function renewToken() {
  const token = document.cookie.match(/(?:^|; )csrftoken=(\w+)/)?.[1];
  if (token) form.elements.csrfmiddlewaretoken.value = token;
}
form.addEventListener("change", renewToken, { capture: true });
form.addEventListener("submit", renewToken);

// Roles that were chosen for one file must not carry over to the next.
form.elements.files.addEventListener("change", () => preview.replaceChildren());
