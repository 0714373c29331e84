// The Prolific tab shows that it is busy while a call runs. It takes no other form meanwhile,
// which would hide the first one's outcome.

const study = () => document.getElementById("study");

document.addEventListener("submit", (event) => {
  if (event.defaultPrevented) return;
  if (study().hasAttribute("aria-busy")) event.preventDefault();
  else study().setAttribute("aria-busy", "true");
});
window.addEventListener("pageshow", () => study().removeAttribute("aria-busy"));
