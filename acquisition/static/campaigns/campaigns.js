// The campaign pages' buttons that copy a link or a code, or add a scenario to the list.

document.addEventListener("click", async (event) => {
  const button = event.target.closest("button");
  const { copy, addLine } = button?.dataset ?? {};
  if (addLine) {
    const field = document.getElementById(addLine);
    const lines = field.value
      .split("\n")
      .map((line) => line.trim())
      .filter(Boolean);
    field.value = [...new Set([...lines, button.textContent])].join("\n");
  }
  if (copy) {
    // Browsers offer the clipboard only over HTTPS and on this computer.
    if (!navigator.clipboard)
      return getSelection().selectAllChildren(button.previousElementSibling);
    await navigator.clipboard.writeText(copy);
    button.textContent = "Copied";
    setTimeout(() => (button.textContent = "Copy"), 1500);
  }
});
