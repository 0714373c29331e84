// The ways in which the selection moves through the mentions.

import { doubts, mentions, same, selected, set, state } from "./state.js";

const after = (list, index, step) =>
  list.at((index < 0 && step < 0 ? -1 : index + step) % list.length);

export const select = (mention) =>
  set({ layer: mention?.layer ?? state.layer, span: mention?.span ?? null });

export function walkText(step) {
  const list = mentions();
  if (selected() || !state.span) return select(after(list, list.indexOf(selected()), step));
  const next = list.findIndex((one) => one.span[0] >= state.span[0]);
  select(after(list, step > 0 && next >= 0 ? next - 1 : next, step));
}

export function walkDoubts(step) {
  const list = doubts();
  if (list.length) select(after(list, list.indexOf(selected()), step));
}

/** Selects the next mention to check, in this layer or else in the other. */
export const toNextDoubt = () => select(doubts()[0] ?? doubts(otherLayer())[0]);

export const otherLayer = () => (state.layer === "events" ? "participants" : "events");

export const showLayer = (layer) => set({ layer, span: doubts(layer)[0]?.span ?? null });

/** Selects the shortest mention here, and on another click the next longer one, or else the word. */
export function selectAt(span) {
  const here = mentions().filter((one) => one.span[0] <= span[0] && span[1] <= one.span[1]);
  here.sort((a, b) => a.span[1] - a.span[0] - (b.span[1] - b.span[0]));
  const index = here.findIndex((one) => same(one.span, state.span));
  set({ span: here.length ? after(here, index, 1).span : span });
}
