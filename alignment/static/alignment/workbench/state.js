// What the page shows and what is selected. The URL keeps all of it.

const SETTINGS = ["view", "q", "pin", "full", "rare", "weak", "pass", "version"];
const SELECTIONS = {
  events: "event",
  steps: "step",
  edge: "edge",
  nouns: "noun",
  roles: "participant",
  tracks: "track",
  sequences: "sequence",
  scenes: "scene",
};
const MAX_IN_URL = 100;
// Scripts without letter case may not space their words either.
const CASED_LETTER_AT_END = /\p{Ll}$/u;

const query = new URLSearchParams(location.search);
const listeners = new EventTarget();

export const state = { script: null };
for (const name of SETTINGS) state[name] = query.get(name) ?? "";
for (const [name, key] of Object.entries(SELECTIONS)) state[name] = query.getAll(key);

/** Listens to "script", when the script or a setting changes, or to "selection". */
export const on = (change, listener) =>
  listeners.addEventListener(change, (e) => listener(e.detail));

export function set(settings) {
  Object.assign(state, settings);
  const { byId, steps, sequences, participants, tracks, scenes } = state.script;
  state.events = state.events.filter((id) => byId.has(id));
  state.steps = state.steps.filter((key) => steps.has(key));
  state.sequences = state.sequences.filter((id) => sequences.has(id));
  for (const [name, all] of Object.entries({ roles: participants, tracks, scenes }))
    state[name] = state[name].filter((id) => all.some((one) => one.id === id));
  if (state.edge.length !== 2 || !state.edge.every((id) => byId.has(id))) state.edge = [];
  announce("script");
}

export const selection = (chosen) => ({
  ...Object.fromEntries(Object.keys(SELECTIONS).map((name) => [name, []])),
  ...chosen,
});

export const currentSelection = () =>
  Object.fromEntries(Object.keys(SELECTIONS).map((name) => [name, state[name]]));

/** Replaces the selection. With `reveal`, the view scrolls to it. */
export function select(chosen, { reveal = false } = {}) {
  Object.assign(state, selection(chosen));
  announce("selection", { reveal });
}

/** A plain click selects these alone. With Ctrl, Cmd or Shift it adds or removes them. */
export function pick(kind, items, click, options) {
  const now = state[kind];
  if (!(click.ctrlKey || click.metaKey || click.shiftKey))
    return select({ [kind]: items }, options);
  const isChosen = items.every((item) => now.includes(item));
  const others = now.filter((item) => !items.includes(item));
  select({ [kind]: isChosen ? others : [...others, ...items] });
}

export const selectedSteps = () => state.steps.map((key) => state.script.steps.get(key));
export const selectedEvents = () => state.events.map((id) => state.script.byId.get(id));

/** The selected events, or else those that hold the selected steps. */
export function eventsInFocus() {
  const holders = selectedSteps().map((step) => step.event);
  return [...new Set([...selectedEvents(), ...holders])].filter(Boolean);
}

/** Tells whether each searched word begins a word of the text: "get" doesn't find "together". */
export function matches(text) {
  const lower = text.toLowerCase();
  const begins = (word) =>
    lower
      .split(word)
      .slice(0, -1)
      .some((before) => !CASED_LETTER_AT_END.test(before));
  return !state.q || state.q.toLowerCase().split(/\s+/).filter(Boolean).every(begins);
}

export const eventMatches = (event) =>
  matches(event.label) || event.steps.some((step) => matches(step.text));

export const sequenceMatches = (id) =>
  state.script.sequences.get(id).some((step) => matches(step.text));

/** The parameters of every request: the settings, and the event that the graph must show. */
export const requestQuery = () => ({
  ...Object.fromEntries(settingsQuery()),
  event: eventsInFocus().at(-1)?.id ?? "",
});

function settingsQuery() {
  return new URLSearchParams(
    SETTINGS.map((name) => [name, state[name]]).filter(([, value]) => value),
  );
}

function announce(change, detail) {
  const url = settingsQuery();
  for (const [name, key] of Object.entries(SELECTIONS)) {
    for (const item of state[name].slice(0, MAX_IN_URL)) url.append(key, item);
  }
  history.replaceState(null, "", `?${url}`);
  listeners.dispatchEvent(new CustomEvent(change, { detail }));
}
