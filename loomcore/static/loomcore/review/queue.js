// The request queue of the review pages. Edits go out in order, and each is stored at most once.
//
// The page needs <div id="editor" data-url data-user> and <div id="notice">. An edit that can't
// get through is kept and sent again under the same key, which loomcore/admin/queue.py knows.

import { counted, h } from "./dom.js";
import { clearProblem, notify } from "./notice.js";

const FIRST_PAUSE_MILLISECONDS = 500;
const LONGEST_PAUSE_MILLISECONDS = 4000;
const TIMEOUT_MILLISECONDS = 90_000;
const GATEWAY_ERRORS = [502, 503, 504];

const editor = document.getElementById("editor");
const waitingCommands = new Set();
const refusals = [];
let page;
let [lastEdit, lastCommand] = [Promise.resolve(), Promise.resolve()];
let [unsent, unfinished] = [0, 0];

/** A failure after which trying again can help. */
class Interruption extends Error {}
const cutOff = () => new Interruption("The server can't be reached.");
const loggedOut = () =>
  Object.assign(new Interruption("Your session has ended."), { needsLogin: true });

/**
 * `query()` gives the parameters of every request, and `seen()` the state that the page shows.
 * `show(reply, detail)` gets the reply to each edit, stored or refused, and what `send` was given.
 */
export function connect({ query, seen, show }) {
  page = { query, seen, show };
  addEventListener("beforeunload", (leaving) => unsent > 0 && leaving.preventDefault());
}

/** Reads from the server. It throws an error whose message is meant for the user. */
export async function ask(path, parameters = {}) {
  const reply = await request(path, { seen: page.seen(), ...parameters });
  if (reply.refusal) throw new Error(reply.refusal);
  return reply;
}

/**
 * Sends an edit after those before it, with the state that the page shows now.
 * Resolves to the reply once the edit is stored, or to null if it was refused.
 */
export function send(path, edit = {}, detail = undefined) {
  const sending = { path, seen: page.seen(), body: JSON.stringify(edit), key: randomKey() };
  const refusalsSeen = refusals.length;
  count({ edits: 1 });
  lastEdit = lastEdit
    .then(() => deliver(sending))
    .finally(() => count({ edits: -1 })) // Before `show`, which may reload the page.
    .then((reply) => conclude(reply, detail, refusals.slice(refusalsSeen)))
    .catch(fail);
  return lastEdit;
}

/** Runs a command once all earlier commands and edits have ended, so it acts on their result. */
export function inTurn(command) {
  const ticket = Symbol();
  const run = () => waitingCommands.delete(ticket) && command();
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

async function allSent() {
  do await lastEdit;
  while (unsent > 0);
}

function count({ edits = 0, commands = 0 }) {
  unsent += edits;
  unfinished += commands;
  editor.ariaBusy = !isIdle();
}

async function deliver({ path, seen, body, key }) {
  for (let pause = FIRST_PAUSE_MILLISECONDS; ; pause *= 2) {
    const headers = {
      "Content-Type": "application/json",
      "Idempotency-Key": key,
      "X-Author": editor.dataset.user,
      "X-CSRFToken": csrfToken() ?? "",
    };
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

/** `unread` holds the refusals that came while this edit waited. Its notice must not hide them. */
function conclude(reply, detail, unread) {
  clearProblem();
  page.show(reply, detail);
  const earlier = unread.map((refusal) => `An earlier edit was refused. ${refusal}`);
  const note = [reply.refusal, reply.note, ...earlier].filter(Boolean).join(" ");
  if (reply.refusal) {
    refusals.push(reply.refusal);
    throw new Error(note);
  }
  if (note) notify(note, { stay: true, problem: earlier.length > 0 });
  return { ...reply, note };
}

function fail(error) {
  dropWaitingCommands();
  notify(explained(error), { problem: true });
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
  let response, text;
  try {
    const url = `${editor.dataset.url}${path}/?${query}`;
    response = await fetch(url, { ...options, redirect: "manual", signal });
    text = await response.text();
  } catch {
    throw cutOff();
  }
  const { type, status, headers } = response;
  if (type === "opaqueredirect" || (status === 403 && !csrfToken())) throw loggedOut();
  if (GATEWAY_ERRORS.includes(status)) throw cutOff();
  if (headers.get("Content-Type") === "application/json") return JSON.parse(text);
  if (status === 403) throw new Error("Your role doesn't allow that any more. Reload the page.");
  throw new Error(`The server answered ${status}. Reload the page to see what is stored.`);
}

/** Logging in changes the token, so it is read anew for each request. */
const csrfToken = () => document.cookie.match(/(?:^|; )csrftoken=([^;]+)/)?.[1];

/** `crypto.randomUUID` would need HTTPS. */
function randomKey() {
  const bytes = crypto.getRandomValues(new Uint8Array(16));
  return Array.from(bytes, (byte) => byte.toString(16).padStart(2, "0")).join("");
}
