// The boxes that tick all changes of one kind.

for (const all of document.querySelectorAll("[data-tick-all]")) {
  all.addEventListener("change", () => {
    for (const box of all.closest("section").querySelectorAll("[name=change]"))
      box.checked = all.checked;
  });
}
