// The server's document as a script that is easy to look things up in.

export function readScript(document) {
  const events = document.events.map((event) => ({ ...event, steps: [], later: new Set() }));
  // Realignment leaves a confirmed event alone, however shaky the data make it.
  for (const event of events)
    event.fragile = !event.confirmed && (event.stability ?? 1) < document.fragileBelow;
  const script = {
    ...document,
    events,
    byId: new Map(events.map((event) => [event.id, event])),
    steps: new Map(),
    unassigned: [],
  };
  for (const [
    sequence,
    position,
    text,
    id,
    confidence,
    runnersUp,
    also,
    checked,
  ] of document.steps) {
    const event = script.byId.get(id);
    const doubtful = !checked && confidence !== null && confidence < document.doubtfulBelow;
    const key = stepKey([sequence, position]);
    const step = { key, sequence, position, text, event, confidence, runnersUp, checked, doubtful };
    step.also = script.byId.get(also);
    script.steps.set(key, step);
    (event?.steps ?? script.unassigned).push(step);
  }
  script.sequences = sequencesOf(script.steps.values());
  script.trackOf = new Map(script.tracks.flatMap((t) => t.sequences.map((id) => [id, t])));
  script.tracks.forEach((track, index) => {
    // As in the picture.
    track.letter = index < 26 ? String.fromCharCode(65 + index) : `${index + 1}`;
    for (const id of track.events) script.byId.get(id).track = track;
  });
  for (const scene of script.scenes)
    for (const id of scene.events) script.byId.get(id).scene = scene;
  const following = Map.groupBy(document.edges, ([before]) => before);
  for (const event of events.toReversed()) {
    event.doubts = event.steps.filter((step) => step.doubtful).length;
    for (const [, id] of following.get(event.id) ?? []) {
      const next = script.byId.get(id);
      event.later = new Set([...event.later, next, ...next.later]);
    }
  }
  return script;
}

export const stepKey = ([sequence, position]) => `${position}:${sequence}`;

/** Names steps as the server does. */
export const stepNames = (steps) => steps.map((step) => [step.sequence, step.position]);

/** Folds steps with the same words into one, the doubtful first and then the most common. */
export function fold(steps) {
  const plain = (step) =>
    step.text
      .toLowerCase()
      .replace(/[\s.!]+/g, " ")
      .trim();
  const wordings = [...Map.groupBy(steps, plain).values()].map((same) => ({
    text: same[0].text,
    steps: same,
    doubtful: same.filter((step) => step.doubtful).length * 2 >= same.length,
    checked: same.every((step) => step.checked),
    confidence: same.reduce((sum, step) => sum + (step.confidence ?? 1), 0) / same.length,
  }));
  return wordings.sort(
    (a, b) =>
      b.doubtful - a.doubtful ||
      (a.doubtful ? a.confidence - b.confidence : b.steps.length - a.steps.length) ||
      b.confidence - a.confidence,
  );
}

/** The events that the method would choose next for these steps, with their mean probability. */
export function likelyEvents(script, steps) {
  const chances = new Map();
  for (const [id, chance] of steps.flatMap((step) => step.runnersUp)) {
    chances.set(id, (chances.get(id) ?? 0) + chance / steps.length);
  }
  const likely = [...chances].map(([id, chance]) => ({ event: script.byId.get(id), chance }));
  return likely.filter(({ event }) => event).sort((a, b) => b.chance - a.chance);
}

/** The events whose steps share the most telling words with these steps, best first. */
export function similarEvents(script, steps) {
  const stems = (step) =>
    new Set(
      step.text
        .toLowerCase()
        .match(/[\p{L}\p{N}]+/gu)
        ?.map((word) => word.slice(0, 4)),
    );
  const shares = (own) => {
    const found = new Map();
    for (const stem of own.flatMap((step) => [...stems(step)]))
      found.set(stem, (found.get(stem) ?? 0) + 1 / (own.length + 1));
    return found;
  };
  const profiles = script.events.map((event) => ({ event, uses: shares(event.steps), score: 0 }));
  for (const [stem, share] of shares(steps)) {
    const users = profiles.filter(({ uses }) => uses.has(stem));
    for (const profile of users) profile.score += (share * profile.uses.get(stem)) / users.length;
  }
  return profiles
    .filter(({ score }) => score)
    .sort((a, b) => b.score - a.score)
    .map(({ event }) => event);
}

/** The fewest steps, chosen greedily, without which the sequence follows the script's order. */
export function outOfOrder(sequence) {
  const clash = (a, b) =>
    a.position < b.position ? b.event.later.has(a.event) : a.event.later.has(b.event);
  let rest = sequence.filter((step) => step.event);
  const found = new Set();
  while (rest.length) {
    const clashes = (step) => rest.filter((other) => clash(step, other)).length;
    const [count, worst] = rest
      .map((step) => [clashes(step), step])
      .sort((a, b) => b[0] - a[0] || a[1].event.support - b[1].event.support)[0];
    if (!count) break;
    found.add(worst);
    rest = rest.filter((step) => step !== worst);
  }
  return found;
}

function sequencesOf(steps) {
  const { compare } = new Intl.Collator("en", { numeric: true });
  const sequences = [...Map.groupBy(steps, (step) => step.sequence)];
  for (const [, own] of sequences) own.sort((a, b) => a.position - b.position);
  return new Map(sequences.sort((a, b) => compare(a[0], b[0])));
}
