// The drafts of a task page. A draft is kept on this device at once, and on the server soon after.
// The answer itself is sent again until it is stored.

const SAVE_AFTER_MS = 2000;
const RETRY_AFTER_MS = 2000;
const SAVE_AGAIN_AFTER_MS = 10000;
const GIVE_UP_AFTER_MS = 30000;

const contents = (form) => new URLSearchParams(new FormData(form));
const isWorthRetrying = (response) =>
  !response || response.status >= 500 || response.status === 429;

function onDevice(action) {
  try {
    return action(localStorage);
  } catch {
    return null; // Storage is switched off or full. The server still has a draft.
  }
}

function post(url, form, options) {
  const signal = AbortSignal.timeout(GIVE_UP_AFTER_MS);
  return fetch(url, { method: "POST", body: contents(form), signal, ...options });
}

export function restoreDraft(form) {
  const stored = onDevice((storage) => storage.getItem(form.dataset.draft));
  if (stored === null) return false;
  const draft = new URLSearchParams(stored);
  for (const name of new Set(draft.keys())) {
    const values = draft.getAll(name);
    const fields = [...form.elements].filter((field) => field.name === name);
    while (name === "step" && fields.length < values.length) {
      const line = fields.at(-1).parentElement;
      line.after(line.cloneNode(true));
      fields.push(line.nextElementSibling.firstElementChild);
    }
    fields.forEach((field, index) => {
      if (field.type === "radio") field.checked = values.includes(field.value);
      else field.value = values[index] ?? "";
    });
  }
  document.getElementById("saved").textContent = form.dataset.unsent ?? "";
  return true;
}

export function keepDraft(form) {
  const key = form.dataset.draft;
  const [saved, offline, button] = ["saved", "offline", "send"].map((id) =>
    document.getElementById(id),
  );
  let timer;

  function saveAfter(delay) {
    clearTimeout(timer);
    timer = setTimeout(save, delay);
  }

  async function save() {
    const body = String(contents(form));
    const options = { headers: { Accept: "text/plain" }, redirect: "manual" };
    const response = await post(key, form, options).catch(() => null);
    if (button.disabled) return; // The answer itself is on its way.
    if (isWorthRetrying(response)) return saveAfter(SAVE_AGAIN_AFTER_MS);
    // This page can save nothing any more, and the server says why.
    if (
      [404, 409].includes(response.status) &&
      response.headers.get("Content-Type")?.startsWith("text/plain")
    ) {
      offline.textContent = await response.text();
    }
    if (response.status !== 204 || body !== String(contents(form))) return;
    saved.textContent = form.dataset.saved;
    // The server has it now, so a shared computer need not.
    onDevice((storage) => storage.removeItem(key));
  }

  async function send() {
    const response = await post(location.pathname, form).catch(() => null);
    if (isWorthRetrying(response)) {
      offline.textContent ||= form.dataset.offline;
      setTimeout(send, RETRY_AFTER_MS);
      return;
    }
    if (!response.redirected) {
      if (response.status === 409) onDevice((storage) => storage.removeItem(key)); // It gives the text back.
      return form.submit(); // The plain way shows why it was refused.
    }
    // The server now has the answer, or else a draft of it and a mistake to point out.
    onDevice((storage) => storage.removeItem(key));
    location.assign(response.url);
  }

  function keepOnDevice() {
    onDevice((storage) => storage.setItem(key, contents(form)));
    saved.textContent = "";
    clearTimeout(timer);
  }

  form.addEventListener("input", () => {
    // An earlier choice has no draft: the stored answer stands until another is sent.
    if ("unsent" in form.dataset) {
      saved.textContent = form.dataset.unsent;
      return;
    }
    keepOnDevice();
    saveAfter(SAVE_AFTER_MS);
  });
  form.addEventListener("submit", (event) => {
    event.preventDefault();
    keepOnDevice();
    button.disabled = true;
    send();
  });
  // A draft that only this device has goes to the server as soon as it can.
  function catchUp() {
    const isWaiting = onDevice((storage) => storage.getItem(key)) !== null;
    if (isWaiting && !button.disabled && !("unsent" in form.dataset)) saveAfter(0);
  }
  addEventListener("online", catchUp);
  catchUp();
  addEventListener("pageshow", (event) => event.persisted && location.reload());
}
