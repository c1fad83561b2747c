// The list of tracks: their order, their labels and their heights.
import { add, byId, inputById } from "./dom.js";
import { valueText } from "./format.js";
import { report } from "./server.js";
import { state } from "./state.js";

// These are the TL_BOX_ bits.
export const FLAGS = { asleep: 1, instruction: 2, lost: 4, coarse: 8, cut: 16 };
export const LABEL_WIDTH = 220;
export const ROW_HEIGHT = 16;
const MOST_ROWS = 256;
const GROUP_HEIGHT = 20;
const HEIGHTS = {
  core: 20, handlers: 20, gaps: 20, calls: 24, spans: 20, instants: 20, counter: 40,
};
const BUSY_HEIGHT = 56;
const BUSY_SHARE = 0.05;
// With more threads than these, their tracks start closed, and the idle ones hidden.
const MOST_OPEN_THREADS = 2;
const MOST_SHOWN_THREADS = 12;

/** @type {Map<number, Lane>} */
export const lanes = new Map();
/** @type {Map<number, number>} How busy each thread is. */
const weights = new Map();
let allWeight = 0;

/** @param {Track} track */
const weightOf = (track) => weights.get(track.number) ?? track.instructions;

/** @param {Lane} lane */
export const rowHeightOf = (lane) =>
  lane.isOpen ? ROW_HEIGHT : Math.min(ROW_HEIGHT + 1, (lane.height - 3) / lane.track.rows);

/** @param {Lane} lane */
function heightOf({ track, isOpen }) {
  if (isOpen) return Math.max(track.rows * ROW_HEIGHT + 3, HEIGHTS.calls);
  return weightOf(track) > BUSY_SHARE * allWeight ? BUSY_HEIGHT : HEIGHTS[track.kind];
}

/**
 * @param {Lane} [anchor] This stays where it is on the screen.
 */
export function layOut(anchor) {
  const hidesIdle = inputById("idle").checked;
  const offset = anchor?.height ? anchor.top - byId("tracks").scrollTop : null;
  /** @type {Set<HTMLElement>} */
  const headings = new Set();
  let top = 0;
  for (const lane of lanes.values()) {
    const isHidden = hidesIdle && lane.track.kind === "calls" && !lane.boxes.length &&
      lane !== anchor && lane.track.number !== state.call?.[0];
    if (!isHidden && !headings.has(lane.heading)) top += GROUP_HEIGHT;
    if (!isHidden) headings.add(lane.heading);
    lane.top = top;
    lane.height = isHidden ? 0 : heightOf(lane);
    lane.element.hidden = isHidden;
    lane.element.style.height = `${lane.height}px`;
    if (lane.track.kind === "calls") lane.element.ariaExpanded = String(lane.isOpen);
    top += lane.height;
  }
  for (const { heading } of lanes.values()) heading.hidden = !headings.has(heading);
  if (anchor && offset !== null) byId("tracks").scrollTop = anchor.top - offset;
  return top;
}

/**
 * Opens a track, and scrolls to one of its rows if that is out of sight.
 * @param {number} track
 * @param {number} row
 */
export function reveal(track, row) {
  const lane = lanes.get(track);
  if (!lane) return;
  lane.isOpen = lane.track.kind === "calls";
  lane.track.rows = Math.max(lane.track.rows, Math.min(row, MOST_ROWS) + 2);
  layOut(lane);
  const list = byId("tracks");
  const y = lane.top + row * ROW_HEIGHT;
  if (y < list.scrollTop || y + 3 * ROW_HEIGHT > list.scrollTop + list.clientHeight) {
    list.scrollTop = y - list.clientHeight * 0.7;
  }
}

/**
 * Sources come first, in their order, and then the processes, of which the busiest is first.
 * @param {Track[]} tracks
 */
function grouped(tracks) {
  /** @type {Track[][]} */
  const groups = [];
  tracks.forEach((track, i) => {
    if (track.group !== tracks[i - 1]?.group) groups.push([]);
    groups[groups.length - 1].push(track);
  });
  const weight = (/** @type {Track[]} */ group) => group.every(({ kind }) => kind === "calls")
    ? group.reduce((sum, track) => sum + weightOf(track), 0) : Number.MAX_VALUE;
  return groups.sort((a, b) => weight(b) - weight(a));
}

/**
 * @param {Track[]} tracks
 * @param {() => void} redraw
 */
export function setUpTracks(tracks, redraw) {
  const threads = tracks.filter((track) => track.kind === "calls");
  // A report has no instructions by thread, but shows how long each ran.
  const numbers = new Set(threads.map((track) => track.number));
  for (const [track, row, from, to, , , flags] of report?.picture.boxes ?? []) {
    if (row || flags & FLAGS.asleep || !numbers.has(track)) continue;
    weights.set(track, (weights.get(track) ?? 0) + to - from);
  }
  allWeight = threads.reduce((sum, track) => sum + weightOf(track), 0);
  for (const group of grouped(tracks)) {
    const heading = add(byId("tracks"), "div", group[0].group, "group");
    for (const track of group) {
      const element = add(byId("tracks"), "div", "", "track");
      const label = add(element, "div");
      add(label, "span", track.name).title = track.name;
      if (track.kind === "counter") {
        add(label, "small", `${valueText(track, track.least)} to ${valueText(track, track.most)}`);
      }
      const isOpen = track.kind === "calls" && threads.length <= MOST_OPEN_THREADS;
      const lane = { track, element, heading, isOpen, top: 0, height: 0, boxes: [] };
      lanes.set(track.number, lane);
      label.onclick = () => {
        lane.isOpen = !lane.isOpen && track.kind === "calls";
        layOut(lane);
        redraw();
      };
    }
  }
  inputById("idle").checked = threads.length > MOST_SHOWN_THREADS;
  byId("idle-label").hidden = threads.length <= MOST_OPEN_THREADS;
  byId("idle").onchange = () => {
    layOut();
    redraw();
  };
  layOut();
}
