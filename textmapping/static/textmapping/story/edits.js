// The edits of a story. Each acts on the selection, and asks for what else it needs.

import { choose } from "../../loomcore/review/dialogs.js";
import { counted } from "../../loomcore/review/dom.js";
import { notify } from "../../loomcore/review/notice.js";
import { ask, send } from "../../loomcore/review/queue.js";
import { toNextDoubt } from "./selection.js";
import {
  CLASSES,
  chainOf,
  hasLabel,
  labelOf,
  mentions,
  needsCheck,
  percent,
  quoted,
  selected,
  set,
  spoken,
  state,
  textOf,
  unconfirmed,
} from "./state.js";

const CONTEXT_CHARACTERS = 22;

const edit = (action, fields) => send("edit", { action, ...fields });
const labelFields = ({ layer, span, type, kind }) => ({ layer, span, type, kind });
const acceptAll = (some) => edit("accept", { labels: some.map(labelFields) });
const context = ([start, end]) =>
  `…${textOf([start - CONTEXT_CHARACTERS, end + CONTEXT_CHARACTERS]).replace(/\s+/g, " ")}…`;

export async function accept() {
  const mention = selected();
  // Of a confirmed mention, only an outdated entailment can be left to check.
  const store = mention.confirmed ? confirmEntailment : () => acceptAll([mention]);
  if (!needsCheck(mention) || (await store())) toNextDoubt();
}

export async function acceptRest() {
  const rest = unconfirmed();
  if (!(await acceptAll(rest))) return;
  notify(`Accepted ${counted(rest.length, "mention")}. Z undoes it.`);
  toNextDoubt();
}

/** The mention stays selected, so that its new entailment can be checked. */
export function relabel(label) {
  const mention = selected();
  if (hasLabel(mention, label)) return mention.confirmed || acceptAll([mention]);
  return edit("retype", { layer: mention.layer, span: mention.span, ...label });
}

export async function retype() {
  const label = await chooseLabel(`What is ${quoted(state.span)}?`, selected().candidates);
  if (label) await relabel(label);
}

export async function add() {
  const span = state.span && !selected() ? state.span : await chooseWord();
  const label = span && (await chooseLabel(`What is ${quoted(span)}?`, []));
  if (label && (await edit("add", { layer: state.layer, span, ...label }))) set({ span });
}

export const remove = () => edit("remove", { layer: state.layer, span: state.span });

/** Moves the start (side 0) or the end (side 1) by one word. */
export async function resize(side, step) {
  const edges = state.story.words.map((word) => word[side]);
  const [span, to] = [state.span, [...state.span]];
  to[side] =
    step > 0
      ? edges.find((edge) => edge > span[side])
      : edges.findLast((edge) => edge < span[side]);
  if (!(to[0] < to[1])) return;
  if (!selected() || (await edit("resize", { layer: state.layer, span, to }))) set({ span: to });
}

export async function fixChain() {
  const [mention, own] = [selected(), chainOf(selected())];
  const distance = (chain) =>
    Math.min(...chain.map((one) => Math.abs(one.span[1] - mention.span[0])));
  const others = mentions()
    .filter((one) => !own.includes(one) && chainOf(one)[0] === one)
    .map(chainOf);
  const options = others
    .sort((a, b) => distance(a) - distance(b))
    .map((chain) => ({
      label: [...new Set(chain.map((one) => textOf(one.span)))].slice(0, 4).join(", "),
      hint: chain.length > 1 ? counted(chain.length, "mention") : context(chain[0].span),
      value: chain[0].span,
    }));
  if (own.length > 1)
    options.unshift({ label: "Nothing else", hint: "leaves its chain", value: null });
  const to = await choose(`${quoted(mention.span)} names the same thing as…`, options);
  if (to === undefined) return;
  const extents = [
    { label: "Only this mention", value: false },
    { label: "Its whole chain", hint: counted(own.length, "mention"), value: true },
  ];
  const whole = to && own.length > 1 ? await choose("What joins that chain?", extents) : false;
  if (whole !== undefined) await edit("chain", { span: mention.span, to, whole });
}

export async function pickPattern() {
  const { span } = selected();
  const { patterns } = await ask("patterns", { start: span[0] });
  const options = patterns.map((one) => ({
    label: one.outline,
    hint: spoken(one.clause),
    value: one.pattern,
  }));
  const pattern = await choose(`Compare ${quoted(span)} with…`, options);
  if (pattern) await edit("pattern", { span, pattern });
}

export async function relabelWord(given) {
  const { span, entailment } = selected();
  const title = (pair) => `${pair.word ?? "(none)"} → ${pair.pattern_word ?? "(none)"}`;
  const pairs = entailment.words.map((pair, value) => ({
    label: title(pair),
    hint: spoken(pair.label),
    value,
  }));
  const index = given ?? (pairs.length > 1 ? await choose("Which words?", pairs) : 0);
  const pair = entailment.words[index];
  const options = pair?.choices.map((value) => ({
    label: spoken(value),
    hint: value === pair.label && "now",
    value,
  }));
  const label = pair && (await choose(title(pair), options));
  if (label) await edit("word", { span, index, label, seen: entailment.seen });
}

export const confirmEntailment = () =>
  edit("entailment", { span: state.span, seen: selected().entailment.seen });

function chooseLabel(title, candidates) {
  const scores = new Map(candidates);
  const types = state.story.types[state.layer].toSorted(
    ([a], [b]) => (scores.get(b) ?? -1) - (scores.get(a) ?? -1),
  );
  return choose(title, [
    ...types.map(([type, label]) => ({
      label,
      hint: scores.has(type) && percent(scores.get(type)),
      value: { type },
    })),
    ...Object.keys(CLASSES[state.layer]).map((kind) => ({
      label: labelOf({ layer: state.layer, kind }),
      value: { kind },
    })),
  ]);
}

function chooseWord() {
  const isTaken = (word) =>
    mentions().some(({ span }) =>
      state.layer === "events" ? span[0] < word[1] && word[0] < span[1] : span[1] === word[1],
    );
  const free = state.story.words.filter(
    (word) => /[\p{L}\p{N}]/u.test(textOf(word)) && !isTaken(word),
  );
  return choose(
    "Which word?",
    free.map((word) => ({ label: textOf(word), hint: context(word), value: word })),
  );
}
