// The mouse: a drag moves what it takes, and a double click on a title renames.

import { inTurn } from "../../loomcore/review/queue.js";
import { moveNouns, renameParticipant, selectedNouns } from "./participant_edits.js";
import { moveScene, otherStarts, renameScene, sceneById } from "./scene_edits.js";
import { leaveOutEvents, leaveOutSteps, merge, moveSteps, rename } from "./script_edits.js";
import { state } from "./state.js";
import * as tracks from "./track_edits.js";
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
  const titles = "[data-handle], [data-role-handle], [data-track-handle], [data-scene-handle]";
  const { handle, roleHandle, trackHandle, sceneHandle } = target.closest(titles)?.dataset ?? {};
  if (trackHandle) return () => tracks.renameTrack(tracks.trackById(trackHandle));
  if (sceneHandle) return () => renameScene(sceneById(sceneHandle));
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
  const targetOf = (event) =>
    event.target.closest?.("[data-role], [data-event], [data-tray], [data-track-card]");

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
  const { handle, noun, roleHandle, member, trackHandle, sceneHandle } = source.dataset;
  if (member) return sequenceDropper(withSelection([member], state.sequences));
  if (trackHandle) return trackDropper(withSelection([trackHandle], state.tracks));
  if (sceneHandle) return sceneDropper(sceneById(sceneHandle));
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

/** Dragging part of the selection takes all of it along. */
const withSelection = (own, chosen) => (own.every((one) => chosen.includes(one)) ? chosen : own);

function sequenceDropper(sequences) {
  return ({ trackCard }) =>
    sequences.some((id) => (state.script.trackOf.get(id)?.id ?? "") !== trackCard) &&
    (() => (trackCard ? tracks.moveSequences(sequences, trackCard) : tracks.untrack(sequences)));
}

function trackDropper(ids) {
  return ({ trackCard }) =>
    !ids.includes(trackCard) &&
    (() => (trackCard ? tracks.mergeTracks([trackCard, ...ids]) : tracks.removeTracks(ids)));
}

function sceneDropper(scene) {
  return ({ event }) => otherStarts(scene).includes(event) && (() => moveScene(scene, event));
}
