// What can be done with the selection: the toolbar's buttons, each with its key.

import { counted } from "../../loomcore/review/dom.js";
import * as casting from "./casting.js";
import * as editing from "./editing.js";
import { matches, select, selectedEvents, selectedSteps, state } from "./state.js";

/** Gives what is selected, in words, and the commands as [key, title, action]. */
export function commands() {
  const [subject, list] = state.view === "participants" ? forParticipants() : forScript();
  return { subject, list: state.script.mayEdit ? [...list, selectFound()].filter(Boolean) : [] };
}

/** The steps that the search finds, within the selected events if there are any. */
function selectFound() {
  if (!state.q.trim() || state.view === "participants") return null;
  const within = state.events.length
    ? selectedEvents().flatMap((event) => event.steps)
    : [...state.script.steps.values()];
  const found = within.filter((step) => matches(step.text)).map((step) => step.key);
  return (
    found.length > state.steps.length && [
      "f",
      `Select ${found.length} found`,
      () => select({ steps: found }),
    ]
  );
}

function forScript() {
  if (state.steps.length) return forSteps(selectedSteps());
  if (state.events.length) return forEvents(selectedEvents());
  if (state.edge.length) return forEdge(...state.edge.map((id) => state.script.byId.get(id)));
  return ["Select steps, events or an edge", []];
}

const forSteps = (steps) => [
  counted(steps.length, "step"),
  [
    ["m", "Move", () => editing.askAndMove(steps)],
    ["n", "New event", () => editing.moveSteps(steps, null)],
    ["a", "Second event", () => editing.askSecondEvent(steps)],
    ["x", "Not in script", () => editing.leaveOutSteps(steps)],
    ["c", "Confirm", () => editing.confirmSteps(steps)],
  ],
];

function forEvents(events) {
  const [event, isOne] = [events[0], events.length === 1];
  return [
    counted(events.length, "event"),
    [
      ["m", "Merge", () => (isOne ? editing.askAndMerge(event) : editing.merge(events))],
      isOne && ["s", "Split", () => editing.split(event)],
      isOne && ["r", "Rename", () => editing.rename(event)],
      events.length <= 2 && ["o", "Order", () => editing.askOrder(events)],
      ["x", "Not in script", () => editing.leaveOutEvents(events)],
      ["c", "Confirm", () => editing.confirmEvents(events)],
    ],
  ];
}

const forEdge = (first, second) => [
  "1 edge",
  [
    ["c", "Fix this order", () => editing.order("order", first, second)],
    ["o", "Reverse", () => editing.order("order", second, first)],
    ["x", "Remove order", () => editing.order("unorder", first, second)],
  ],
];

function forParticipants() {
  const [roles, nouns] = [casting.selectedRoles(), casting.selectedNouns()];
  if (!nouns.length)
    return ["Select nouns or participants", [["a", "Add participant", () => casting.addNoun()]]];
  const move = () =>
    roles.length > 1 ? casting.moveNouns(nouns, roles[0].id) : casting.askAndMoveNouns(nouns);
  return [
    roles.length ? counted(roles.length, "participant") : counted(nouns.length, "noun"),
    [
      ["m", roles.length ? "Merge" : "Move", move],
      !roles.length && ["n", "New participant", () => casting.moveNouns(nouns, null)],
      roles.length === 1 && ["r", "Rename", () => casting.renameParticipant(roles[0])],
      roles.length === 1 && ["a", "Add noun", () => casting.addNoun(roles[0])],
      ["x", "Not in script", () => casting.leaveOutNouns(nouns)],
    ],
  ];
}
