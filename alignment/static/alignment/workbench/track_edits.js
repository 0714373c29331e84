// The edits of tracks, and the commands that offer them.

import { askText, choose, chooseOrName } from "../../loomcore/review/dialogs.js";
import { counted } from "../../loomcore/review/dom.js";
import { edit } from "./requests.js";
import { select, sequenceMatches, state } from "./state.js";

const nothing = () => ({});
const option = (track) => ({
  label: track.label,
  hint: counted(track.sequences.length, "sequence"),
  value: track.id,
});

export const trackById = (id) => state.script.tracks.find((track) => track.id === id);

export const moveSequences = (sequences, track, label) =>
  edit({ kind: "move_sequences", sequences, track, label }, (script) =>
    track ? onwardFrom(sequences) : { tracks: [script.trackOf.get(sequences[0])?.id] },
  );

export const untrack = (sequences) =>
  edit({ kind: "untrack", sequences }, () => onwardFrom(sequences));

/** The first track keeps its id and label. */
export const mergeTracks = (tracks) =>
  edit({ kind: "merge_tracks", tracks }, () => ({ tracks: [tracks[0]] }));

export const removeTracks = (tracks) => edit({ kind: "remove_tracks", tracks }, nothing);

export const renameTrack = (track) =>
  askText("Rename the track", {
    value: track.label,
    action: "Rename",
    ifEmpty: "Empty: take a label from its steps",
    store: (label) =>
      label === track.label ||
      edit({ kind: "rename_track", track: track.id, label: label.trim() || null }),
  });

export function trackCommands() {
  const { tracks, sequences } = state;
  const [subject, list] = sequences.length
    ? forSequences(sequences)
    : tracks.length
      ? forTracks(tracks)
      : forNothing();
  return [subject, [...list, selectFound()]];
}

function forNothing() {
  const all = state.script.tracks.map((track) => track.id);
  return [
    "Select sequences or tracks",
    [all.length > 0 && ["a", "Remove all tracks", () => removeTracks(all)]],
  ];
}

const forSequences = (sequences) => [
  counted(sequences.length, "sequence"),
  [
    ["m", "Move", () => askAndMove(sequences)],
    ["n", "New track", () => moveSequences(sequences, null)],
    sequences.some((id) => state.script.trackOf.has(id)) && [
      "x",
      "No track",
      () => untrack(sequences),
    ],
  ],
];

function forTracks(ids) {
  const isOne = ids.length === 1;
  const merge = () => (isOne ? askAndMerge(trackById(ids[0])) : mergeTracks(ids));
  return [
    counted(ids.length, "track"),
    [
      state.script.tracks.length > 1 && ["m", "Merge", merge],
      isOne && ["r", "Rename", () => renameTrack(trackById(ids[0]))],
      ["x", "Remove", () => removeTracks(ids)],
    ],
  ];
}

/** The sequences that the search finds, within the selected tracks if there are any. */
function selectFound() {
  const { sequences, trackOf } = state.script;
  const isWithin = (id) => !state.tracks.length || state.tracks.includes(trackOf.get(id)?.id);
  const found = state.q.trim()
    ? [...sequences.keys()].filter(isWithin).filter(sequenceMatches)
    : [];
  return (
    found.length > state.sequences.length && [
      "f",
      `Select ${found.length} found`,
      () => select({ sequences: found }),
    ]
  );
}

function askAndMove(sequences) {
  const { tracks, trackOf } = state.script;
  const others = tracks.filter((track) => sequences.some((id) => trackOf.get(id) !== track));
  const move = (track, label) => moveSequences(sequences, track, label);
  const title = `Move ${counted(sequences.length, "sequence")} to`;
  return chooseOrName(title, others.map(option), "track", move);
}

async function askAndMerge(track) {
  const others = state.script.tracks.filter((other) => other !== track);
  const target = await choose(`Merge "${track.label}" into`, others.map(option));
  if (target) mergeTracks([target, track.id]);
}

/** Selects the next sequence of the list that these leave, which is still on screen. */
function onwardFrom(sequences) {
  let row = document.querySelector(`[data-member="${CSS.escape(sequences.at(-1))}"]`);
  while (row && sequences.includes(row.dataset.member)) row = row.nextElementSibling;
  return { sequences: row ? [row.dataset.member] : [] };
}
