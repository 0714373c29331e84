// The campaign pages' buttons that add a scenario to the list.

document.addEventListener("click", (event) => {
  const button = event.target.closest("button[data-add-line]");
  if (!button) return;
  const field = document.getElementById(button.dataset.addLine);
  const lines = field.value
    .split("\n")
    .map((line) => line.trim())
    .filter(Boolean);
  field.value = [...new Set([...lines, button.textContent])].join("\n");
});
