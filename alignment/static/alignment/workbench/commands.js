// The commands that fit the selection, each with its key.

import { counted } from "../../loomcore/review/dom.js";
import * as participants from "./participant_edits.js";
import { sceneCommands } from "./scene_edits.js";
import * as edits from "./script_edits.js";
import { matches, select, selectedEvents, selectedSteps, state } from "./state.js";
import { trackCommands } from "./track_edits.js";

const OF_VIEWS = { participants: forParticipants, tracks: trackCommands, scenes: sceneCommands };

/** Gives what is selected, in words, and the commands as [key, title, action]. */
export function commands() {
  const [subject, list] = (OF_VIEWS[state.view] ?? forScript)();
  return { subject, list: state.script.mayEdit ? [...list, selectFound()].filter(Boolean) : [] };
}

/** The steps that the search finds, within the selected events if there are any. */
function selectFound() {
  if (!state.q.trim() || state.view in OF_VIEWS) return null;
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
    ["m", "Move", () => edits.askAndMove(steps)],
    ["n", "New event", () => edits.moveSteps(steps, null)],
    ["a", "Second event", () => edits.askSecondEvent(steps)],
    ["x", "Not in script", () => edits.leaveOutSteps(steps)],
    ["c", "Confirm", () => edits.confirmSteps(steps)],
  ],
];

function forEvents(events) {
  const [event, isOne] = [events[0], events.length === 1];
  return [
    counted(events.length, "event"),
    [
      ["m", "Merge", () => (isOne ? edits.askAndMerge(event) : edits.merge(events))],
      isOne && ["s", "Split", () => edits.split(event)],
      isOne && ["r", "Rename", () => edits.rename(event)],
      events.length <= 2 && ["o", "Order", () => edits.askOrder(events)],
      ["x", "Not in script", () => edits.leaveOutEvents(events)],
      ["c", "Confirm", () => edits.confirmEvents(events)],
    ],
  ];
}

const forEdge = (first, second) => [
  "1 edge",
  [
    ["c", "Fix this order", () => edits.order("order", first, second)],
    ["o", "Reverse", () => edits.order("order", second, first)],
    ["x", "Remove order", () => edits.order("unorder", first, second)],
  ],
];

function forParticipants() {
  const [roles, nouns] = [participants.selectedRoles(), participants.selectedNouns()];
  if (!nouns.length)
    return [
      "Select nouns or participants",
      [["a", "Add participant", () => participants.addNoun()]],
    ];
  const move = () =>
    roles.length > 1
      ? participants.moveNouns(nouns, roles[0].id)
      : participants.askAndMoveNouns(nouns);
  return [
    roles.length ? counted(roles.length, "participant") : counted(nouns.length, "noun"),
    [
      ["m", roles.length ? "Merge" : "Move", move],
      !roles.length && ["n", "New participant", () => participants.moveNouns(nouns, null)],
      roles.length === 1 && ["r", "Rename", () => participants.renameParticipant(roles[0])],
      roles.length === 1 && ["a", "Add noun", () => participants.addNoun(roles[0])],
      ["x", "Not in script", () => participants.leaveOutNouns(nouns)],
    ],
  ];
}
