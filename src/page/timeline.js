// Fetching the picture of the view, and drawing it. Until a new picture comes, the last is
// stretched to fit.
import { selected } from "./call.js";
import { byId, penFor, showError } from "./dom.js";
import { axis, colour, contains, lengthText, preciseText, valueText } from "./format.js";
import { ask, report } from "./server.js";
import { state } from "./state.js";
import { FLAGS, LABEL_WIDTH, lanes, layOut, rowHeightOf } from "./tracks.js";

const MOST_WIDTH = 8192;
const LETTER_WIDTH = 6.2;
const RULER_HEIGHT = 24;
// A view that holds fewer timestamps than this is mostly estimate.
const FEW_READINGS = 20;
const FEW_BOXES = 12;

/** @type {{ picture: Picture, dragged: Interval | null, pointedAt?: Lane }} */
export const scene = {
  picture: { from: 0, to: 1, steps: 1, coarse: false, boxes: [], names: [] },
  dragged: null,
};
let isFetching = false;
let isDrawDue = false;

export const viewScale = () =>
  d3.scaleLinear(state.view, [LABEL_WIDTH, Math.max(byId("tracks").clientWidth, LABEL_WIDTH + 1)]);

export const pictureWidth = () =>
  Math.min(Math.round(viewScale().range()[1] - LABEL_WIDTH), MOST_WIDTH);

/** Turns the picture's steps into pixels. */
export function stepScale() {
  const { from, to, steps } = scene.picture;
  const x = viewScale();
  return d3.scaleLinear([0, steps], [x(from), x(to)]);
}

/**
 * @param {CanvasRenderingContext2D} pen
 * @param {string} text
 * @param {number} left
 * @param {number} right
 * @param {number} y
 */
function drawLabel(pen, text, left, right, y, leastRoom = 3) {
  const room = Math.floor((right - left - 6) / LETTER_WIDTH);
  if (room < leastRoom) return;
  pen.fillStyle = "#141a24";
  pen.fillText(text.length > room ? `${text.slice(0, room - 1)}…` : text, left + 3, y + 0.5,
    right - left - 5);
}

/**
 * @param {Track} track
 * @param {string} name
 * @param {number} flags
 */
function fillOf(track, name, flags) {
  if (track.kind === "gaps") return flags & FLAGS.lost ? "#e5484d" : "#c9a24a";
  if (flags & FLAGS.instruction) return "#dfe5ef";
  return flags & FLAGS.cut ? "#8a93a5" : colour(name);
}

/**
 * @param {CanvasRenderingContext2D} pen
 * @param {Lane} lane
 * @param {number} top
 * @param {boolean[] | null} matches These go by the picture's names.
 */
function drawSlices(pen, lane, top, matches) {
  const x = stepScale();
  const [start, end] = viewScale().range();
  const pitch = rowHeightOf(lane);
  const height = pitch > 5 ? pitch - 1 : pitch + 0.3;
  const { track } = lane;
  // What is rare, such as a fault at the very end, has to catch the eye.
  const leastWidth = track.kind === "gaps" || lane.boxes.length <= FEW_BOXES ? 3 : 1;
  for (const [, row, from, to, number, count, flags] of lane.boxes) {
    const left = Math.max(x(from), start);
    const right = Math.min(x(to), end);
    if (right < left) continue;
    const name = scene.picture.names[number];
    const isInstruction = flags & FLAGS.instruction;
    const isDimmed = matches && !matches[number] && track.kind === "calls" && !isInstruction;
    const width = right - left;
    const y = top + 1 + row * pitch;
    pen.globalAlpha = (flags & FLAGS.asleep ? 0.3 : 1) * (isDimmed ? 0.5 : 1);
    pen.fillStyle = fillOf(track, name, flags);
    pen.fillRect(Math.min(left, end - leastWidth), y,
      Math.max(width - Number(width > 4), leastWidth), height);
    if (height < 12 || count > 1) continue;
    pen.globalAlpha = flags & FLAGS.asleep ? 0.5 : 1;
    drawLabel(pen, isInstruction ? name.split(" @ ")[0] : name, left, right, y + height / 2);
  }
}

/**
 * @param {CanvasRenderingContext2D} pen
 * @param {Lane} lane
 * @param {number} top
 */
function drawInstants(pen, lane, top) {
  const x = stepScale();
  const end = viewScale().range()[1];
  lane.boxes.forEach(([, , from, to, number, count], i) => {
    const name = scene.picture.names[number];
    const next = lane.boxes[i + 1];
    pen.fillStyle = lane.track.name === "samples" ? colour(name) : "#5b7fc7";
    pen.fillRect(x(from) - 1, top + 2, x(to) - x(from) + 2, lane.height - 5);
    if (count > 1) return;
    drawLabel(pen, name, x(to) + 1, next ? x(next[2]) : end, top + lane.height / 2);
  });
}

/**
 * Numbers are drawn from 0. Addresses lie far from that and close together, so they are drawn by
 * their order.
 * @param {Lane} lane
 * @returns {(value: number) => number} The result is from 0 to 1.
 */
function heightsOf({ track, boxes }) {
  if (!track.isAddress) {
    const top = Math.max(track.most, 0) || Number(!track.least);
    return d3.scaleLinear([Math.min(track.least, 0), top], [0, 1]);
  }
  const values = [...new Set([0, ...boxes.flatMap((box) => box.slice(7))])]
    .sort((a = 0, b = 0) => a - b);
  const places = new Map(values.map((value, i) => [value, i / (values.length - 1 || 1)]));
  return (value) => places.get(value) ?? 0;
}

/**
 * A value holds until the next. Where many share a pixel, the dark mark spans them.
 * @param {CanvasRenderingContext2D} pen
 * @param {Lane} lane
 * @param {number} top
 */
function drawCounter(pen, lane, top) {
  const x = stepScale();
  const { track, height } = lane;
  const heights = heightsOf(lane);
  const y = (/** @type {number} */ value) => top + height - 2 - (height - 5) * heights(value);
  lane.boxes.forEach(([, , from, , , , , value = 0, least = 0, most = 0], i) => {
    const left = Math.max(x(from), 0);
    const width = Math.min(x(lane.boxes[i + 1]?.[2] ?? scene.picture.steps), innerWidth) - left;
    pen.fillStyle = "#c4d5f3";
    pen.fillRect(left, y(value), width, y(0) - y(value));
    pen.fillStyle = "#3d6fb4";
    pen.fillRect(left, y(value) - 0.5, width, 1);
    pen.fillRect(left, y(most), 1, y(least) - y(most));
    const text = width > 2 * LETTER_WIDTH ? valueText(track, value) : "";
    drawLabel(pen, text, Math.max(left, LABEL_WIDTH), left + width, top + height - 10,
      text.length || Infinity);
  });
}

/**
 * @param {CanvasRenderingContext2D} pen
 * @param {number} height
 */
function drawSelection(pen, height) {
  const x = viewScale().clamp(true);
  const range = scene.dragged ?? state.range;
  const { call } = selected;
  const lane = call && lanes.get(call.track);
  if (range) {
    pen.fillStyle = "#2457c522";
    pen.fillRect(x(range[0]), 0, x(range[1]) - x(range[0]), height);
    pen.fillStyle = "#2457c5";
    range.forEach((place) => pen.fillRect(x(place) - 0.5, 0, 1, height));
  }
  if (call && lane && call.to >= state.view[0] && call.from <= state.view[1]) {
    const pitch = rowHeightOf(lane);
    pen.lineWidth = 2;
    pen.strokeStyle = "#141a24";
    pen.strokeRect(x(call.from), lane.top - byId("tracks").scrollTop + 1 + call.row * pitch,
      x(call.to) - x(call.from), pitch - 1);
  }
}

/** Far from the start, the ticks count from the first of them, which is written in full. */
function drawRuler() {
  const x = viewScale();
  const [from, to] = state.view;
  const ticks = x.ticks(pictureWidth() / (axis.unit === "ns" ? 110 : 190));
  const step = ticks[1] - ticks[0] || to - from;
  const base = from > 30 * (to - from) ? ticks[0] ?? from : 0;
  const pen = penFor("ruler", byId("main").clientWidth, RULER_HEIGHT);
  pen.fillStyle = "#1c2330";
  pen.fillText(base ? preciseText(base, step) : `${lengthText(to - from)} in view`, 12, 12);
  pen.fillStyle = "#5b6475";
  for (const tick of ticks) {
    pen.fillRect(Math.round(x(tick)), 6, 1, RULER_HEIGHT);
    pen.fillText((base ? "+" : "") + preciseText(tick - base, step, to - base), x(tick) + 5, 12);
  }
  return ticks.map(x);
}

function drawNotes() {
  const length = state.view[1] - state.view[0];
  byId("coarse").hidden = !scene.picture.coarse && !(report && length < axis.length / 2);
  byId("estimated").classList.toggle("strong", length < FEW_READINGS * axis.resolution);
}

function drawNow() {
  const { clientWidth, clientHeight, scrollTop } = byId("tracks");
  const pen = penFor("boxes", clientWidth, clientHeight);
  const found = scene.picture.names.map((name) => contains(name, state.search));
  pen.beginPath();
  pen.rect(LABEL_WIDTH, 0, clientWidth, clientHeight);
  pen.clip();
  pen.fillStyle = "#1c233010";
  drawRuler().forEach((x) => pen.fillRect(Math.round(x), 0, 1, clientHeight));
  for (const lane of lanes.values()) {
    const top = lane.top - scrollTop;
    if (!lane.height || top > clientHeight || top + lane.height < 0) continue;
    if (lane.track.kind === "counter") drawCounter(pen, lane, top);
    else if (lane.track.kind === "instants") drawInstants(pen, lane, top);
    else drawSlices(pen, lane, top, state.search ? found : null);
    pen.globalAlpha = 1;
  }
  drawSelection(pen, clientHeight);
  drawNotes();
}

export function draw() {
  if (isDrawDue) return;
  isDrawDue = true;
  requestAnimationFrame(() => {
    isDrawDue = false;
    drawNow();
  });
}

/** @param {Picture} picture */
export function showPicture(picture) {
  scene.picture = picture;
  for (const lane of lanes.values()) lane.boxes = [];
  for (const box of picture.boxes) {
    const lane = lanes.get(box[0]);
    if (!lane) continue;
    lane.boxes.push(box);
    lane.track.rows = Math.max(lane.track.rows, box[1] + 1);
  }
  layOut(lanes.get(state.call?.[0] ?? 0) ?? scene.pointedAt);
  draw();
}

/** One picture is asked for at a time, and views that have passed by then are skipped. */
export async function fetchPicture() {
  draw();
  if (isFetching || report) return;
  isFetching = true;
  byId("timeline").ariaBusy = "true";
  try {
    for (let asked = ""; asked !== String([state.view, pictureWidth()]);) {
      const [from, to] = state.view;
      asked = String([state.view, pictureWidth()]);
      const picture = await ask("picture", "picture", { from, to, width: pictureWidth() });
      if (picture) showPicture(picture);
    }
  } catch (error) {
    showError(error);
  }
  isFetching = false;
  byId("timeline").ariaBusy = "false";
}

export function setUpNotes() {
  const readings = axis.unit === "cycles" ? "cycle counts" : "timestamps";
  byId("time").textContent = axis.remark;
  byId("coarse").textContent = report ? "Coarse: a report has fixed detail; traceloom view has all"
    : "Coarse: stacks are sampled; zoom in for every call";
  byId("estimated").hidden = !axis.resolution;
  byId("estimated").textContent =
    `≈ Estimated between ${readings}, which average ${lengthText(axis.resolution)} apart`;
}
