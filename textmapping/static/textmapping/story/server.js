// Talking to the server. Commands run one at a time, each on the result of the one before.

import { set, state } from "./state.js";
import { notify } from "./workbench.js";

const editor = document.getElementById("editor");
const pass = new URLSearchParams(location.search).get("pass") ?? "";
let [queue, waiting] = [Promise.resolve(), 0];

// Commands that wait behind a slow one haven't been sent, and would go with the page.
addEventListener("beforeunload", (event) => waiting > 1 && event.preventDefault());

export function inTurn(command) {
  const run = async () => {
    try {
      await command();
    } catch (error) {
      notify("The server can't be reached, or you are logged out. Reload the page.", {
        problem: true,
      });
      console.error(error);
    }
    editor.ariaBusy = --waiting > 0;
  };
  editor.ariaBusy = true;
  queue = waiting++ ? queue.then(run) : run();
}

export async function ask(name, query = {}, options = {}) {
  const parameters = new URLSearchParams({ pass, seen: state.story.seen, ...query });
  return (await fetch(`${editor.dataset.url}${name}/?${parameters}`, options)).json();
}

/** Resolves to whether the server took it. */
export async function send(name, edit) {
  const headers = { "X-CSRFToken": editor.dataset.csrf, "Content-Type": "application/json" };
  const { story, refusal } = await ask(
    name,
    {},
    { method: "POST", headers, body: JSON.stringify(edit) },
  );
  // The graph on the page is that of one version.
  if (story.version !== state.story.version) {
    if (refusal) alert(refusal); // A notice would go with the page.
    location.reload();
  }
  set({ story });
  if (refusal) notify(refusal, { problem: true, stay: false });
  return !refusal;
}
