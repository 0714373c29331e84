// Buttons that copy their `data-copy`, or the field that `data-copy-from` names.

document.addEventListener("click", async (event) => {
  const button = event.target.closest("[data-copy], [data-copy-from]");
  if (!button) return;
  const field = document.getElementById(button.dataset.copyFrom);
  // Browsers offer the clipboard only over HTTPS and on this computer.
  if (!navigator.clipboard)
    return field ? field.select() : getSelection().selectAllChildren(button.previousElementSibling);
  await navigator.clipboard.writeText(field ? field.value : button.dataset.copy);
  button.textContent = "Copied";
  setTimeout(() => (button.textContent = "Copy"), 1500);
});
