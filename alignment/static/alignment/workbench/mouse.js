// The mouse: a drag moves steps, events and nouns, and a double click on a title renames.

import { inTurn } from "../../loomcore/review/queue.js";
import { moveNouns, renameParticipant, selectedNouns } from "./participant_edits.js";
import { leaveOutEvents, leaveOutSteps, merge, moveSteps, rename } from "./script_edits.js";
import { state } from "./state.js";
import { keysOf } from "./wordings.js";

/**
 * A click can scroll the view or move the selection on, so the second click of a pair would hit
 * something else. It renames what the first one hit, or does nothing.
 */
export function listenToDoubleClicks(editor) {
  let renameFirst;
  const onclick = (click) => {
    if (click.detail < 2) {
      renameFirst = !(click.shiftKey || click.ctrlKey || click.metaKey) && renamer(click.target);
    } else if (!click.target.closest("[data-repeats]")) {
      click.stopPropagation();
      if (renameFirst && state.script.mayEdit) inTurn(renameFirst);
      renameFirst = null;
    }
  };
  editor.addEventListener("click", onclick, { capture: true });
}

function renamer(target) {
  const { handle, roleHandle } = target.closest("[data-handle], [data-role-handle]")?.dataset ?? {};
  const role = state.script.participants.find(({ id }) => id === roleHandle);
  const event = state.script.byId.get(handle);
  return (role && (() => renameParticipant(role))) || (event && (() => rename(event)));
}

export function listenToDrags(view) {
  let dropOn, marked;
  const mark = (target) => {
    marked?.classList.remove("drop-target");
    marked = target;
    marked?.classList.add("drop-target");
  };
  const targetOf = (event) => event.target.closest?.("[data-role], [data-event], [data-tray]");

  view.addEventListener("dragstart", (drag) => {
    dropOn = drag.target.dataset ? dropper(drag.target) : null;
    drag.dataTransfer.effectAllowed = "move";
  });
  view.addEventListener("dragover", (drag) => {
    const target = targetOf(drag);
    const isWelcome = target && dropOn?.(target.dataset);
    mark(isWelcome ? target : null);
    if (isWelcome) drag.preventDefault();
  });
  view.addEventListener("drop", (drop) => {
    drop.preventDefault();
    const action = dropOn?.(targetOf(drop).dataset);
    if (action) action();
  });
  view.addEventListener("dragend", () => {
    dropOn = null;
    mark(null);
  });
}

/** Gives a function from a target to the edit that a drop there makes, if any. */
function dropper(source) {
  const { steps, byId, participants } = state.script;
  const { handle, noun, roleHandle } = source.dataset;
  // Dragging part of the selection takes all of it along.
  const withSelection = (own, chosen) => (own.every((one) => chosen.includes(one)) ? chosen : own);
  if (keysOf.has(source)) {
    const moving = withSelection(keysOf.get(source), state.steps).map((key) => steps.get(key));
    return ({ event }) =>
      moving.some((step) => step.event?.id !== event) &&
      (() => (event ? moveSteps(moving, event) : leaveOutSteps(moving)));
  }
  if (handle) {
    const events = withSelection([handle], state.events).map((id) => byId.get(id));
    return ({ event }) =>
      !events.includes(byId.get(event)) &&
      (() => (event ? merge([byId.get(event), ...events]) : leaveOutEvents(events)));
  }
  const own = noun ? [noun] : participants.find(({ id }) => id === roleHandle)?.nouns;
  const nouns = own && withSelection(own, selectedNouns());
  const holds = (role) =>
    nouns.every((one) => participants.find(({ id }) => id === role).nouns.includes(one));
  return ({ role }) => nouns && role && !holds(role) && (() => moveNouns(nouns, role));
}
