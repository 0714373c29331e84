// The state of the page: the story, and what is selected in it.
// Offsets count code points, as on the server.

/** A mention with less confidence than this is marked as doubtful. */
export const DOUBT = 0.7;
export const CLASSES = {
  events: {
    evoking: "The activity as a whole",
    related: "Related, but not in the script",
    unrelated: "Unrelated",
  },
  participants: { related: "Related, but not in the script", unrelated: "Unrelated" },
};

/** `span` is that of the selected mention, or of selected words that are none. */
export const state = { story: null, characters: [], layer: "events", span: null };
const listeners = [];

export const onChange = (listener) => listeners.push(listener);

export function set(changes) {
  Object.assign(state, changes);
  if (changes.story) state.characters = Array.from(changes.story.text);
  for (const listener of listeners) listener();
}

export const same = (one, other) =>
  Boolean(one && other) && one[0] === other[0] && one[1] === other[1];
export const textOf = ([start, end]) => state.characters.slice(Math.max(start, 0), end).join("");
export const quoted = (span) => `“${textOf(span)}”`;
export const mentions = (layer = state.layer) => state.story.mentions[layer];
export const allMentions = () => Object.values(state.story.mentions).flat();
export const selected = () => mentions().find((one) => same(one.span, state.span));
export const percent = (share) => `${Math.round(share * 100)}%`;
export const spoken = (label) => label.replace(/^(non|co)_/, "$1-").replaceAll("_", " ");

export const typeLabel = (type, layer = state.layer) =>
  state.story.types[layer].find(([id]) => id === type)?.[1] ?? type;
export const labelOf = (one) =>
  one.type ? typeLabel(one.type, one.layer) : (CLASSES[one.layer][one.kind] ?? one.kind);

export const chainOf = (mention) =>
  mention.chain === null
    ? [mention]
    : mentions("participants").filter((one) => one.chain === mention.chain);

/** Tells whether the mention has this label, which is a `type` or else a `kind`. */
export const hasLabel = (mention, { type, kind }) =>
  type ? type === mention.type : kind === mention.kind;

/** Tells whether something that a person confirmed has changed its meaning since. */
export const isOutdated = (mention) => Boolean(mention.wasLabelled || mention.entailment?.outdated);

export const needsCheck = (mention) => !mention.confirmed || isOutdated(mention);

/** Lists what “Accept the rest” takes. An outdated label has to be looked at on its own. */
export const unconfirmed = () => mentions().filter((one) => !one.confirmed && !one.wasLabelled);

/** Lists the mentions to check: the outdated ones, and then the least certain first. */
export const doubts = (layer = state.layer) =>
  mentions(layer)
    .filter(needsCheck)
    .sort((a, b) => isOutdated(b) - isOutdated(a) || a.confidence - b.confidence);

/** Lists the events in the order told. Neighbouring mentions of one event make one stop. */
export function path() {
  const stops = [];
  for (const mention of mentions("events").filter((one) => one.type)) {
    if (stops.at(-1)?.type !== mention.type)
      stops.push({ type: mention.type, number: stops.length + 1, mentions: [] });
    stops.at(-1).mentions.push(mention);
  }
  return stops;
}
