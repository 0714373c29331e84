// The request queue of the review pages. Edits go out in order, and each is stored at most once.
//
// The page needs <div id="editor" data-url data-user> and <div id="notice">. An edit that can't
// get through is kept and sent again under the same key, which loomcore/admin/queue.py knows.

import { counted, h, joined } from "./dom.js";
import { clearProblem, notify } from "./notice.js";

const FIRST_PAUSE_MILLISECONDS = 500;
const LONGEST_PAUSE_MILLISECONDS = 4000;
const TIMEOUT_MILLISECONDS = 90_000;
const GATEWAY_ERRORS = [502, 503, 504];

const editor = document.getElementById("editor");
const waitingCommands = new Set();
const failures = [];
let page, selectionBeforeClicks, seenAtPress;
let [lastEdit, lastCommand] = [Promise.resolve(), Promise.resolve()];
let [unsent, unfinished] = [0, 0];

/** A failure after which trying again can help. */
class Interruption extends Error {}
const cutOff = () => new Interruption("The server can't be reached.");
const loggedOut = (message = "Your session has ended.") =>
  Object.assign(new Interruption(message), { needsLogin: true });

/**
 * `query()` gives the parameters of every request, and `seen()` the state that the page shows.
 * `show(reply, detail)` gets the reply to each edit, stored or refused, and what `send` was given.
 * `selection()` gives what is selected, and `select(selection)` selects that again.
 */
export function connect({ query, seen, show, selection, select }) {
  page = { query, seen, show, selection, select };
  addEventListener("beforeunload", (leaving) => unsent > 0 && leaving.preventDefault());
  replayClicks();
}

/**
 * While an edit is on its way, a click selects at once, and again in its turn.
 * So the keys that were pressed before it and after it each act on what they were meant for.
 */
function replayClicks() {
  let isAhead;
  const before = (click) => {
    isAhead = unsent > 0 && !click.target.closest("#toolbar, #notice");
    if (isAhead) selectionBeforeClicks ??= page.selection();
  };
  const after = () => {
    const clicked = page.selection();
    if (isAhead) inTurn(() => page.select(clicked));
  };
  editor.addEventListener("click", before, { capture: true });
  editor.addEventListener("click", after);
}

/** Reads from the server. It throws an error whose message is meant for the user. */
export async function ask(path, parameters = {}) {
  const reply = await request(path, { seen: page.seen(), ...parameters });
  if (reply.refusal) throw new Error(reply.refusal);
  return reply;
}

/**
 * Sends an edit after those before it, with the state that the page showed when it was asked for.
 * Resolves to the reply once the edit is stored, or to null if it failed.
 */
export function send(path, edit = {}, detail = undefined) {
  const [seen, body] = [seenAtPress ?? page.seen(), JSON.stringify(edit)];
  const failuresSeen = failures.length;
  count({ edits: 1 });
  lastEdit = lastEdit
    .then(() => deliver(path, seen, body))
    .finally(() => count({ edits: -1 })) // Before `show`, which may reload the page.
    .then((reply) => conclude(reply, detail, failures.slice(failuresSeen)))
    .catch((error) => {
      const unread = failures.slice(failuresSeen);
      failures.push(`An earlier edit failed. ${error.message}`);
      return fail(error, unread);
    });
  return lastEdit;
}

/** Runs a command once all earlier commands and edits have ended, so it acts on their result. */
export function inTurn(command) {
  const [ticket, seen] = [Symbol(), page.seen()];
  const run = () => {
    seenAtPress = seen;
    try {
      return waitingCommands.delete(ticket) && command();
    } finally {
      seenAtPress = null; // What a dialog sends later is about the page as it is then.
    }
  };
  const start = unfinished + unsent ? lastCommand.then(allSent).then(run) : null;
  waitingCommands.add(ticket);
  count({ commands: 1 });
  // With nothing ahead it runs at once, so that a dialog is open before the next key.
  lastCommand = (start ?? (async () => run())()).catch(fail).finally(() => count({ commands: -1 }));
  return lastCommand;
}

/** Drops the keys that were pressed ahead, since they were meant for another situation. */
export const dropWaitingCommands = () => waitingCommands.clear();

export const isIdle = () => unsent + unfinished === 0;

/** A key that is held down would go on editing long after it is let go. */
export const isPilingUp = (press) => press.repeat && !isIdle();

async function allSent() {
  do await lastEdit;
  while (unsent > 0);
}

function count({ edits = 0, commands = 0 }) {
  unsent += edits;
  unfinished += commands;
  editor.ariaBusy = !isIdle();
}

async function deliver(path, seen, body) {
  const headers = { "Content-Type": "application/json", "Idempotency-Key": randomKey() };
  for (let pause = FIRST_PAUSE_MILLISECONDS; ; pause *= 2) {
    try {
      return await request(path, { seen }, { method: "POST", headers, body });
    } catch (error) {
      if (!(error instanceof Interruption)) throw error;
      const kept = ` This page keeps your ${unsent > 1 ? counted(unsent, "edit") : "edit"}`;
      notify([explained(error), kept, " and goes on trying."], { problem: true });
      await new Promise((wake) => setTimeout(wake, Math.min(pause, LONGEST_PAUSE_MILLISECONDS)));
    }
  }
}

/** `unread` holds the failures that came while this edit waited. Its notice must not hide them. */
function conclude(reply, detail, unread) {
  clearProblem();
  if (selectionBeforeClicks && !reply.refusal) page.select(selectionBeforeClicks);
  selectionBeforeClicks = null;
  page.show(reply, detail);
  if (reply.refusal) throw new Error(reply.refusal);
  const note = [reply.note, ...unread].filter(Boolean).join(" ");
  if (note) notify(note, { stay: true, problem: unread.length > 0 });
  return { ...reply, note };
}

function fail(error, unread = []) {
  dropWaitingCommands();
  selectionBeforeClicks = null;
  notify(joined([explained(error), ...unread], " "), { problem: true });
  // These are faults of the page itself.
  if (error instanceof TypeError || error instanceof ReferenceError) reportError(error);
  return null;
}

function explained({ message, needsLogin }) {
  const link = h("a", { href: location.href, target: "_blank" }, "Log in, in a new tab");
  return needsLogin ? [message, " ", link, "."] : message;
}

async function request(path, parameters, options = {}) {
  const query = new URLSearchParams({ ...page.query(), ...parameters });
  const signal = AbortSignal.timeout(TIMEOUT_MILLISECONDS);
  const token = csrfToken();
  const headers = { ...options.headers, "X-Author": editor.dataset.user, "X-CSRFToken": token };
  let response, text;
  try {
    const url = `${editor.dataset.url}${path}/?${query}`;
    response = await fetch(url, { ...options, headers, redirect: "error", signal });
    text = await response.text();
  } catch {
    throw cutOff();
  }
  const { status } = response;
  if (status === 401) throw loggedOut(text);
  if (status === 403 && (!token || token !== csrfToken())) throw loggedOut();
  if (GATEWAY_ERRORS.includes(status)) throw cutOff();
  if (response.headers.get("Content-Type") === "application/json") return JSON.parse(text);
  if (status === 403) throw new Error("Your role doesn't allow that any more. Reload the page.");
  throw new Error(`The server answered ${status}. Reload the page to see what is stored.`);
}

/** Logging in changes the token, so it is read anew for each request. */
const csrfToken = () => document.cookie.match(/(?:^|; )csrftoken=([^;]+)/)?.[1] ?? "";

/** `crypto.randomUUID` would need HTTPS. */
function randomKey() {
  const bytes = crypto.getRandomValues(new Uint8Array(16));
  return Array.from(bytes, (byte) => byte.toString(16).padStart(2, "0")).join("");
}
