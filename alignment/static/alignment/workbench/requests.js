// The script page's requests: sending its edits, and fetching those of other people.

import { h, words } from "../../loomcore/review/dom.js";
import { notify } from "../../loomcore/review/notice.js";
import { ask, connect, isIdle, send } from "../../loomcore/review/queue.js";
import { readScript } from "./script.js";
import { currentSelection, requestQuery, selection, set, state } from "./state.js";

const POLL_MILLISECONDS = 4000;
const editor = document.getElementById("editor");

/** `selectAfter` gets the new script and gives the selection to go on with. */
export const edit = (body, selectAfter) => change("edit", body, selectAfter);
export const undo = () => change("undo");
export const redo = () => change("redo");

export function keepUp() {
  connect({
    query: requestQuery,
    seen: () => state.script.state,
    show: (reply, selectAfter) => reply.events && show(reply, !reply.refusal && selectAfter),
    selection: currentSelection,
    select: set,
  });
  if (state.version) return; // A stored version never changes.
  const look = () => catchUp().catch(() => {});
  document.body.addEventListener("job-ended", look);
  const lookIfShown = () => document.hidden || look();
  document.addEventListener("visibilitychange", lookIfShown);
  setInterval(lookIfShown, POLL_MILLISECONDS);
}

/** Resolves to whether the edit was stored. */
async function change(path, body = {}, selectAfter) {
  const reply = await send(path, body, selectAfter);
  if (!reply) return false;
  if (!reply.note) notify(describe(body));
  return true;
}

function describe(body) {
  const { recent, byId } = state.script;
  const own = recent.findLast((line) => line.author === null);
  const target = byId.get({ move: body.event, merge: body.events?.[0] }[body.kind]);
  return [
    capitalised(own?.summary ?? "stored"),
    target && [' into "', words(target.label), '"'],
    ".",
  ];
}

function show(reply, selectAfter) {
  const script = readScript(reply);
  set({ script, ...(selectAfter && selection(selectAfter(script))) });
  if (document.querySelector("[data-approval=current]")) htmx.trigger("body", "approval-changed");
}

async function catchUp() {
  const isFree = () => isIdle() && !document.querySelector("dialog[open]");
  if (!isFree()) return;
  const seen = state.script.state;
  const script = await ask("state");
  if (!(script.state > state.script.state && isFree())) return;
  show(script);
  const { author, summary } = script.recent.at(-1);
  const sentence = author === "" ? capitalised(summary) : `${author ?? "You"} ${summary}`;
  const href = `${editor.dataset.url}changes/?from=${seen}`;
  notify([`${sentence}. `, !state.pass && h("a", { href }, "See what changed")], { stay: true });
}

const capitalised = (text) => text[0].toUpperCase() + text.slice(1);
