// The selected mention with its evidence, or else the story as a whole.

import { run } from "./commands.js";
import { relabel, relabelWord } from "./editing.js";
import { inTurn } from "./server.js";
import {
  CLASSES,
  chainOf,
  DOUBT,
  doubts,
  labelOf,
  percent,
  select,
  selected,
  spoken,
  state,
  textOf,
  typeLabel,
} from "./state.js";
import { h, words } from "./workbench.js";

const CLASS_KEYS = { evoking: "V", related: "R", unrelated: "U" };

const card = (title, badge, ...content) =>
  h("section.event-card", {}, h("header", {}, h("h3", {}, title), badge), content);
const action = (key, title) =>
  state.story.mayEdit &&
  h(
    "button.button.small",
    { onclick: () => run(key), "aria-label": title },
    `${title} `,
    h("kbd", {}, key.toUpperCase()),
  );

export function inspector() {
  const mention = selected();
  if (mention)
    return [
      labelCard(mention),
      mention.entailment && entailmentCard(mention.entailment),
      mention.layer === "participants" && chainCard(mention),
    ];
  if (state.span)
    return card(
      words(`“${textOf(state.span)}”`),
      null,
      h("p.muted", {}, `This is no ${state.layer.slice(0, -1)} mention.`),
      h(".row", {}, action("a", "Add it")),
    );
  return [summaryCard(), impliedCard(), historyCard()];
}

function labelCard(mention) {
  const { confirmed, confidence, candidates } = mention;
  const badge = h(
    "span.badge",
    { class: confirmed ? "good" : confidence < DOUBT && "warning" },
    confirmed ? "Confirmed" : `${percent(confidence)} sure`,
  );
  const choice = (key, label, score) => {
    const isChosen = label.type ? label.type === mention.type : label.kind === mention.kind;
    const properties = {
      "aria-pressed": `${isChosen}`,
      disabled: !state.story.mayEdit,
      style: `--share: ${percent(score ?? 0)}`,
      onclick: () => inTurn(() => relabel(label)),
    };
    return h(
      "button.choice",
      properties,
      h("kbd", {}, key),
      words(labelOf({ layer: mention.layer, ...label })),
      score !== undefined && h("span.muted", {}, percent(score)),
    );
  };
  return card(
    words(`“${textOf(mention.span)}”`),
    badge,
    h(
      ".choices",
      {},
      !mention.type &&
        candidates.length > 0 &&
        h("p.evidence.muted", {}, "If it belongs to the script"),
      mention.type &&
        !candidates.some(([type]) => type === mention.type) &&
        choice("T", { type: mention.type }),
      candidates.map(([type, score], index) => choice(`${index + 1}`, { type }, score)),
    ),
    h(
      ".choices.pair",
      {},
      Object.keys(CLASSES[mention.layer]).map((kind) => choice(CLASS_KEYS[kind], { kind })),
    ),
    mention.imported && h("p.evidence.muted", {}, "Imported as ", words(mention.imported)),
  );
}

function entailmentCard({ clause, outline, pattern, confirmed, words: pairs }) {
  const badge = h(
    "span.badge.label",
    { id: "clause-label", class: confirmed && "good" },
    spoken(clause),
    confirmed && " ✓",
  );
  return card(
    "Entailment",
    badge,
    pattern && h("p", {}, h("span.muted", {}, "Pattern "), h("bdi.outline-text", {}, outline)),
    pairs.map(wordPair),
    h(".row", {}, pattern && action("p", "Pattern"), action("w", "Word"), action("e", "Confirm")),
  );
}

function wordPair({ word, pattern_word: other, label, path, reason, confirmed }, index) {
  const side = (text) => (text ? words(text) : h("span.muted", {}, "none"));
  const properties = {
    class: confirmed && "good",
    disabled: !state.story.mayEdit,
    onclick: () => inTurn(() => relabelWord(index)),
  };
  return h(
    ".pair",
    {},
    h(
      ".row.spread",
      {},
      h("span", {}, side(word), " → ", side(other)),
      h("button.badge.label", properties, spoken(label)),
    ),
    h("p.evidence.muted", {}, path.length ? `WordNet: ${path.join(" › ")}` : reason),
  );
}

function chainCard(mention) {
  const chain = chainOf(mention);
  const chip = (one) =>
    h(
      "button.wording",
      { class: one === mention && "selected", onclick: () => select(one) },
      words(textOf(one.span)),
    );
  return card(
    "Chain",
    null,
    chain.length > 1
      ? h(".chips", {}, chain.map(chip))
      : h("p.muted", {}, "No other mention names the same thing."),
    h(".row", {}, action("c", "Change")),
  );
}

function summaryCard() {
  const total = Object.values(state.story.mentions).flat().length;
  const isDone = total > 0 && !doubts("events").length && !doubts("participants").length;
  const advice = isDone
    ? "Every mention is confirmed."
    : total
      ? "Choose a mention, or press ↓ for the least certain one."
      : "It has no mentions yet.";
  return card(
    "This story",
    isDone && h("span.badge.good", {}, "Reviewed"),
    h("p", {}, advice),
    isDone && document.getElementById("next-story") && h(".row", {}, action("n", "Next story")),
  );
}

function impliedCard() {
  const row = ([type, , probability]) =>
    h(
      ".choice",
      { style: `--share: ${percent(probability)}` },
      words(typeLabel(type, "events")),
      h("span.muted", {}, percent(probability)),
    );
  return (
    state.story.implied.length > 0 &&
    card("Unsaid, but implied", null, h(".choices", {}, state.story.implied.map(row)))
  );
}

function historyCard() {
  const line = ({ author, deed, time }) =>
    h("li", {}, h("b", {}, words(author)), " ", words(deed), h("span.muted", {}, ` · ${time}`));
  return (
    state.story.history.length > 0 &&
    card("Corrections", null, h("ul.history", {}, state.story.history.map(line)))
  );
}
