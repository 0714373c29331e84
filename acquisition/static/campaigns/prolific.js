// A call to Prolific can take a while. The page shows that, and ignores a second click, which
// would do nothing more but would hide the first one's outcome.

const study = () => document.getElementById("study");

document.addEventListener("submit", (event) => {
  if (event.defaultPrevented) return;
  if (study().hasAttribute("aria-busy")) event.preventDefault();
  else study().setAttribute("aria-busy", "true");
});
window.addEventListener("pageshow", () => study().removeAttribute("aria-busy"));
