// The inspector shows the selected mention with its evidence, or else the story as a whole.

import { h, words } from "../../loomcore/review/dom.js";
import { inTurn } from "../../loomcore/review/queue.js";
import { run } from "./commands.js";
import { relabel, relabelWord } from "./edits.js";
import { select } from "./selection.js";
import {
  allMentions,
  CLASSES,
  chainOf,
  DOUBT,
  hasLabel,
  labelOf,
  needsCheck,
  percent,
  quoted,
  selected,
  spoken,
  state,
  textOf,
  typeLabel,
} from "./state.js";

const CLASS_KEYS = { evoking: "V", related: "R", unrelated: "U" };

const muted = (text) => h("span.muted", {}, text);
const remark = (...text) => h("p.evidence.muted", {}, text);
const warning = (...text) => h("p.evidence.outdated", {}, text);
const row = (...content) => h(".row", {}, content);
const card = (title, badge, ...content) =>
  h("section.event-card", {}, h("header", {}, h("h3", {}, title), badge), content);

export function inspector() {
  const mention = selected();
  if (!mention) return state.span ? wordsCard() : [summaryCard(), impliedCard(), historyCard()];
  return [
    labelCard(mention),
    mention.entailment && entailmentCard(mention.entailment),
    mention.layer === "participants" && chainCard(mention),
  ];
}

function commandButton(key, title) {
  if (!state.story.mayEdit) return null;
  const properties = { onclick: () => run(key), "aria-label": title };
  return h("button.button.small", properties, `${title} `, h("kbd", {}, key.toUpperCase()));
}

function wordsCard() {
  const text = h("p.muted", {}, `This is no ${state.layer.slice(0, -1)} mention.`);
  return card(words(quoted(state.span)), null, text, row(commandButton("a", "Add it")));
}

function labelCard(mention) {
  const { type, candidates, imported, wasLabelled, model } = mention;
  const isUnlikely = type && !candidates.some(([candidate]) => candidate === type);
  const types = [
    !type && candidates.length > 0 && remark("If it belongs to the script"),
    isUnlikely && labelButton(mention, "T", { type }),
    candidates.map(([type, score], index) => labelButton(mention, `${index + 1}`, { type }, score)),
  ];
  const kinds = Object.keys(CLASSES[mention.layer]);
  const classes = kinds.map((kind) => labelButton(mention, CLASS_KEYS[kind], { kind }));
  return card(
    words(quoted(mention.span)),
    certaintyBadge(mention),
    wasLabelled && warning("Confirmed as “", words(wasLabelled), "”, but the script has changed."),
    model && remark("✦ Labelled by ", words(model), ", and not confirmed."),
    h(".choices", {}, types),
    h(".choices.pair", {}, classes),
    imported && remark("Imported as ", words(imported)),
  );
}

function certaintyBadge({ confirmed, confidence, wasLabelled }) {
  if (wasLabelled) return h("span.badge.warning", {}, "Look again");
  if (confirmed) return h("span.badge.good", {}, "Confirmed");
  return h("span.badge", { class: confidence < DOUBT && "warning" }, `${percent(confidence)} sure`);
}

function labelButton(mention, key, label, score) {
  const properties = {
    "aria-pressed": `${hasLabel(mention, label)}`,
    disabled: !state.story.mayEdit,
    style: `--share: ${percent(score ?? 0)}`,
    onclick: () => inTurn(() => relabel(label)),
  };
  const title = words(labelOf({ layer: mention.layer, ...label }));
  const share = score !== undefined && muted(percent(score));
  return h("button.choice", properties, h("kbd", {}, key), title, share);
}

function entailmentCard({ clause, outline, pattern, confirmed, outdated, words: pairs }) {
  const properties = { id: "clause-label", class: confirmed && "good" };
  return card(
    "Entailment",
    h("span.badge.label", properties, spoken(clause), confirmed && " ✓"),
    outdated && warning("Its words have changed since it was confirmed. Look again."),
    pattern && h("p", {}, muted("Pattern "), h("bdi.outline-text", {}, outline)),
    pairs.map(wordPair),
    row(
      pattern && commandButton("p", "Pattern"),
      commandButton("w", "Word"),
      commandButton("e", "Confirm"),
    ),
  );
}

function wordPair({ word, pattern_word: other, label, path, reason, confirmed, model }, index) {
  const side = (text) => (text ? words(text) : muted("none"));
  const properties = {
    class: confirmed && "good",
    disabled: !state.story.mayEdit,
    onclick: () => inTurn(() => relabelWord(index)),
  };
  const sides = h("span", {}, side(word), " → ", side(other));
  const button = h("button.badge.label", properties, spoken(label));
  const evidence = remark(path.length ? `WordNet: ${path.join(" › ")}` : reason);
  const source = model && remark("✦ Labelled by ", words(model));
  return h(".pair", {}, h(".row.spread", {}, sides, button), evidence, source);
}

function chainCard(mention) {
  const chip = (one) => {
    const properties = { class: one === mention && "selected", onclick: () => select(one) };
    return h("button.wording", properties, words(textOf(one.span)));
  };
  const chain = chainOf(mention);
  const content =
    chain.length > 1
      ? h(".chips", {}, chain.map(chip))
      : h("p.muted", {}, "No other mention names the same thing.");
  return card("Chain", null, content, row(commandButton("c", "Change")));
}

function summaryCard() {
  const summary = (text, badge, ...more) => card("This story", badge, h("p", {}, text), more);
  if (!allMentions().length) return summary("It has no mentions yet.");
  if (allMentions().some(needsCheck))
    return summary("Choose a mention, or press ↓ for the least certain one.");
  const onward = document.getElementById("next-story") && row(commandButton("n", "Next story"));
  return summary("Every mention is confirmed.", h("span.badge.good", {}, "Reviewed"), onward);
}

function impliedCard() {
  const rows = state.story.implied.map(([type, , probability]) => {
    const share = percent(probability);
    const label = words(typeLabel(type, "events"));
    return h(".choice", { style: `--share: ${share}` }, label, muted(share));
  });
  return rows.length > 0 && card("Unsaid, but implied", null, h(".choices", {}, rows));
}

function historyCard() {
  const lines = state.story.history.map(({ author, deed, time }) =>
    h("li", {}, h("b", {}, words(author)), " ", words(deed), muted(` · ${time}`)),
  );
  return lines.length > 0 && card("Corrections", null, h("ul.history", {}, lines));
}
