// The edits of participants.

import { askText, chooseOrName } from "../../loomcore/review/dialogs.js";
import { edit } from "./requests.js";
import { state } from "./state.js";

export const selectedRoles = () =>
  state.roles.map((id) => state.script.participants.find((role) => role.id === id));
export const selectedNouns = () => [
  ...state.nouns,
  ...selectedRoles().flatMap((role) => role.nouns),
];

export function moveNouns(nouns, participant, label) {
  const holder = (script) => script.participants.find((role) => role.nouns.includes(nouns[0]));
  return edit({ kind: "move_nouns", nouns, participant, label }, (script) => ({
    roles: [holder(script)?.id],
  }));
}

export function askAndMoveNouns(nouns) {
  const others = state.script.participants.filter(
    (role) => !role.nouns.every((noun) => nouns.includes(noun)),
  );
  const options = others.map((role) => ({
    label: role.label,
    hint: role.nouns.join(", "),
    value: role.id,
  }));
  const move = (role, label) => moveNouns(nouns, role, label);
  return chooseOrName(`Move ${nouns.join(", ")} to`, options, "participant", move);
}

export const leaveOutNouns = (nouns) => edit({ kind: "leave_out_nouns", nouns }, () => ({}));

export const addNoun = (role) =>
  askText(role ? `Add a noun to "${role.label}"` : "Add a participant", {
    action: "Add",
    store: (noun) =>
      !noun.trim() || moveNouns([noun.trim().replace(/\s+/g, " ").toLowerCase()], role?.id),
  });

export const renameParticipant = (role) =>
  askText("Rename the participant", {
    value: role.label,
    action: "Rename",
    store: (label) => edit({ kind: "rename_participant", participant: role.id, label }),
  });
