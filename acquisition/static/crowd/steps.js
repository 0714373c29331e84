// The list of steps: Enter adds a line, lines move by key or button, and a pasted list splits.

export function editSteps(list, showCount) {
  const [minimum, maximum] = [Number(list.dataset.min), Number(list.dataset.max)];
  const listMark = new RegExp(list.dataset.listMark);
  const buttons = document.getElementById("step-buttons").content;
  const adder = document.getElementById("add-step");
  const blank = list.firstElementChild.cloneNode(true);
  const field = (line) => line?.querySelector("input");
  const isEmpty = (line) => !field(line).value.trim();
  const hasRoom = () => list.children.length < maximum;
  const changed = () => list.dispatchEvent(new Event("input", { bubbles: true }));

  function equip(line) {
    line.append(buttons.cloneNode(true));
    field(line).enterKeyHint = "next";
    field(line).setAttribute("aria-describedby", "keys");
    return line;
  }

  function addAfter(line, text = "") {
    const added = equip(blank.cloneNode(true));
    field(added).value = text;
    line.after(added);
    return added;
  }

  function tidy() {
    if (hasRoom() && !isEmpty(list.lastElementChild)) addAfter(list.lastElementChild);
    const lines = [...list.children];
    lines.forEach((line, index) => {
      field(line).ariaLabel = list.dataset.label.replace("{number}", index + 1);
    });
    adder.disabled = !hasRoom();
    showCount(lines.filter((line) => !isEmpty(line)).length, minimum);
  }

  function goOn(line) {
    const next = line.nextElementSibling;
    const last = list.lastElementChild;
    if (isEmpty(line) || (next && isEmpty(next))) return field(next)?.focus();
    if (!hasRoom() && isEmpty(last)) last.remove();
    field(hasRoom() ? addAfter(line) : next)?.focus();
    changed();
  }

  function move(line, direction) {
    // The neighbour moves, so that this line keeps the focus and a phone keeps its keyboard.
    if (direction < 0 && line.previousElementSibling) line.after(line.previousElementSibling);
    if (direction > 0 && line.nextElementSibling) line.before(line.nextElementSibling);
    const number = [...list.children].indexOf(line) + 1;
    document.getElementById("announcer").textContent = list.dataset.moved.replace(
      "{number}",
      number,
    );
    changed();
  }

  function remove(line) {
    if (list.children.length === 1) addAfter(line);
    field(line.previousElementSibling ?? line.nextElementSibling).focus();
    line.remove();
    changed();
  }

  list.addEventListener("keydown", (event) => {
    // Safari ends a composition before the Enter that confirms it, which only the code 229 tells.
    if (event.isComposing || event.keyCode === 229 || event.target.name !== "step") return;
    const line = event.target.parentElement;
    const direction = { ArrowUp: -1, ArrowDown: 1 }[event.key];
    if (event.key === "Enter") goOn(line);
    else if (direction && event.altKey) move(line, direction);
    else if (direction)
      field(direction < 0 ? line.previousElementSibling : line.nextElementSibling)?.focus();
    // A held key stops at the empty line, and doesn't eat into the step above.
    else if (event.key === "Backspace" && !event.target.value) event.repeat || remove(line);
    else return;
    event.preventDefault();
  });

  list.addEventListener("paste", (event) => {
    const pasted = event.clipboardData.getData("text").split(/[\r\n]+/);
    const steps = pasted.map((text) => text.replace(listMark, "").trim()).filter(Boolean);
    if (steps.length < 2) return;
    event.preventDefault();
    let line = event.target.closest("li");
    if (isEmpty(line)) field(line).value = steps.shift();
    for (const step of steps) {
      const next = line.nextElementSibling;
      if (next && isEmpty(next)) next.remove();
      line = addAfter(line, step);
    }
    field(line).focus();
    changed();
  });

  list.addEventListener(
    "mousedown",
    (event) => event.target.closest("button") && event.preventDefault(),
  );
  list.addEventListener("click", (event) => {
    const button = event.target.closest("button");
    if (button?.dataset.move) move(button.closest("li"), Number(button.dataset.move));
    else if (button) remove(button.closest("li"));
  });
  list.addEventListener("focusin", (event) => {
    for (const line of list.children) line.classList.toggle("current", line.contains(event.target));
  });
  list.addEventListener("input", tidy);
  adder.addEventListener("click", () => {
    field(addAfter(list.lastElementChild)).focus();
    changed();
  });

  while (list.children.length > minimum && isEmpty(list.lastElementChild))
    list.lastElementChild.remove();
  [...list.children].forEach(equip);
  document.getElementById("step-help").hidden = false;
  tidy();
}
