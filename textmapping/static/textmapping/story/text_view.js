// The view of the story's text, which is cut wherever a word or a mention starts or ends.

import { fill, h, words } from "../../loomcore/review/dom.js";
import { select, selectAt } from "./selection.js";
import {
  chainOf,
  DOUBT,
  isOutdated,
  labelOf,
  mentions,
  path,
  percent,
  same,
  selected,
  set,
  state,
  textOf,
  typeLabel,
} from "./state.js";

let drawnSpan;

const covers = (outer, inner) => outer[0] <= inner[0] && inner[1] <= outer[1];

export function drawText(box) {
  const implied =
    state.layer === "events"
      ? state.story.implied.filter(([, , probability]) => probability >= DOUBT)
      : [];
  const edges = [
    0,
    state.characters.length,
    ...state.story.words.flat(),
    ...mentions().flatMap((one) => one.span),
    ...implied.map(([, at]) => at),
  ];
  const cuts = [...new Set(edges)].sort((a, b) => a - b);
  const stops = new Map(path().flatMap((stop) => stop.mentions.map((one) => [one, stop.number])));
  const under = {
    word: byOffset(state.story.words.map((span) => ({ span }))),
    mention: byOffset(mentions()),
    related: byOffset(related()),
  };
  const ending = new Map(
    mentions()
      .toReversed()
      .map((one) => [one.span[1], one]),
  );
  box.className = state.layer;
  fill(
    box,
    cuts.map((cut, index) => [
      ending.has(cut) && tag(ending.get(cut), stops.get(ending.get(cut))),
      implied.filter(([, at]) => at === cut).map(impliedEvent),
      index + 1 < cuts.length && piece([cut, cuts[index + 1]], under),
    ]),
  );
  // On a phone this scrolls the page, which an edit further down must not do.
  if (!same(state.span, drawnSpan))
    box.querySelector(".selected")?.scrollIntoView({ block: "nearest" });
  drawnSpan = state.span;
}

/** Dragging over words selects them, ready to be added as a mention. */
export function listenToMouse(box) {
  box.addEventListener("click", (click) => {
    const range = getSelection().isCollapsed ? null : getSelection().getRangeAt(0);
    const dragged = range
      ? [...box.querySelectorAll(".word")].filter((word) => range.intersectsNode(word))
      : [];
    const spanOf = (element) => element.dataset.span.split(" ").map(Number);
    if (dragged.length > 1) set({ span: [spanOf(dragged[0])[0], spanOf(dragged.at(-1))[1]] });
    else if (click.target.matches(".word, .mention")) selectAt(spanOf(click.target));
  });
}

/** Gives, for each offset, the last of these things whose span holds it. */
function byOffset(things) {
  const found = new Array(state.characters.length);
  for (const thing of things) found.fill(thing, ...thing.span);
  return found;
}

const related = () => (state.layer === "participants" && selected() ? chainOf(selected()) : []);

function piece(span, under) {
  const mention = under.mention[span[0]];
  const classes = {
    word: under.word[span[0]],
    mention,
    typed: mention?.type,
    confirmed: mention?.confirmed,
    doubtful: mention && mention.confidence < DOUBT,
    outdated: mention && isOutdated(mention),
    related: under.related[span[0]],
    selected: state.span && covers(state.span, span),
  };
  const names = Object.keys(classes).filter((name) => classes[name]);
  return names.length
    ? h(["span.piece", ...names].join("."), { "data-span": span.join(" ") }, textOf(span))
    : textOf(span);
}

function tag(mention, stop) {
  if (mention.kind === "unrelated" && !mention.model) return null;
  const label = mention.type ? labelOf(mention) : mention.kind;
  // Only a chain's first mention is tagged, or the narrator's pronouns would bury the rest.
  const isRepeat = (one) => one.type === mention.type && one.span[1] < mention.span[1];
  if (mention.layer === "participants" && chainOf(mention).some(isRepeat)) return null;
  const title = mention.model ? `${label}, labelled by ${mention.model}` : label;
  return h(
    mention.model ? "span.tag.by-model" : "span.tag",
    { class: !mention.type && "untyped", title, onclick: () => select(mention) },
    stop && h("b", {}, `${stop}`),
    mention.kind !== "unrelated" && words(label),
  );
}

const impliedEvent = ([type, , probability]) =>
  h(
    "span.implied",
    { title: `Unsaid, but implied by the script: ${percent(probability)}` },
    "+ ",
    words(typeLabel(type, "events")),
  );
