// The mouse and the keys, which are Perfetto's.
import { selected } from "./call.js";
import { byId, inputById } from "./dom.js";
import { axis, counted, estimateText, lengthText, valueText } from "./format.js";
import { ask, report } from "./server.js";
import { bounded, state, update } from "./state.js";
import { draw, pictureWidth, scene, stepScale, viewScale } from "./timeline.js";
import { FLAGS, LABEL_WIDTH, lanes, rowHeightOf } from "./tracks.js";

const LEAST_DRAG = 4;
const FIRST_KEY_MS = 120; // A tap on a key counts as holding it for so long.
const MS_TO_DOUBLE = 220;
const MS_TO_PAN_A_VIEW = 900;
const INSTRUCTIONS_IN_VIEW = 9;

/** @type {number | null} */
let pointerX = null;

/** @param {Interval} view */
const moveTo = (view) => update({ view: bounded(view) });

/**
 * @param {number} from
 * @param {number} to
 */
export const viewAround = (from, to) => bounded([from - (to - from) / 6, to + (to - from) / 6]);

export function focusSelection() {
  const { call } = selected;
  if (state.range) moveTo(viewAround(...state.range));
  else if (call) moveTo(viewAround(call.from, call.to));
}

/** Narrows the view at the call's start, until it has a few instructions that can be read. */
export async function focusInstructions() {
  const { call } = selected;
  for (let length = call ? call.to - call.from : 0; call && length > 1e-4; length /= 16) {
    const picture = await ask("focus", "picture",
      { from: call.from, to: call.from + length, width: pictureWidth() });
    if (!picture) return;
    const ends = picture.boxes
      .filter((box) => box[0] === call.track && box[6] & FLAGS.instruction)
      .map((box) => box[3]).filter((end) => end > 0).sort((a, b) => a - b);
    const last = ends[Math.min(INSTRUCTIONS_IN_VIEW, ends.length) - 1];
    if (last) {
      const span = length * last / picture.steps;
      moveTo([call.from - span / 20, call.from + span]);
      return;
    }
  }
}

/** @param {MouseEvent} event */
function boxAt(event) {
  const list = byId("tracks");
  const y = event.clientY - list.getBoundingClientRect().top + list.scrollTop;
  const lane = [...lanes.values()].find((each) => y >= each.top && y < each.top + each.height);
  if (!lane || event.clientX < LABEL_WIDTH) return { lane };
  const x = stepScale();
  const row = lane.track.kind === "calls" ? Math.floor((y - lane.top - 1) / rowHeightOf(lane)) : 0;
  const distance = (/** @type {Box} */ box) =>
    Math.max(x(box[2]) - event.clientX, event.clientX - x(box[3]), 0);
  const boxes = lane.boxes.filter((box) => box[1] === row);
  const box = lane.track.kind === "counter"
    ? boxes.findLast((each) => x(each[2]) <= event.clientX)
    : boxes.filter((each) => distance(each) < 3).sort((a, b) => distance(a) - distance(b))[0];
  return { lane, box };
}

/**
 * @param {Track} track
 * @param {Box} box
 */
function describe(track, [, , from, to, name, count, flags, value = 0, least = 0, most = 0]) {
  const { picture } = scene;
  const length = (to - from) / picture.steps * (picture.to - picture.from);
  const isOfCode = ["calls", "core", "handlers"].includes(track.kind);
  const facts = [];
  if (track.kind === "counter") {
    const [last, low, high] = [value, least, most].map((each) => valueText(track, each));
    facts.push(least < most ? `from ${low} to ${high}, and then ${last}` : last);
    if (track.type) facts.push(track.type);
  } else if (flags & FLAGS.coarse) {
    facts.push("a sample of the stack");
  } else if (count > 1 && report) {
    facts.push(`and ${counted(count - 1, "other")} here`);
  } else if (count > 1) {
    facts.push(`and ${counted(count - 1, "other")} here; zoom in to part them`);
  } else if (track.kind !== "instants" && from >= 0 && to <= picture.steps && to - from > 50) {
    facts.push(isOfCode ? estimateText(length) : `about ${lengthText(length)}`);
  }
  if (flags & FLAGS.asleep) facts.push("the thread is not running");
  if (flags & FLAGS.lost) facts.push("trace is missing here");
  if (flags & FLAGS.cut) facts.push("deeper frames are not drawn");
  return [picture.names[name], ...facts].join("\n");
}

/** @param {MouseEvent} event */
function point(event) {
  const { lane, box } = boxAt(event);
  const tip = byId("tip");
  pointerX = event.clientX >= LABEL_WIDTH ? event.clientX : null;
  scene.pointedAt = lane;
  tip.hidden = !box || event.buttons !== 0;
  if (!lane || !box) return;
  tip.textContent = describe(lane.track, box);
  tip.style.left = `${Math.max(0, Math.min(event.clientX + 12, innerWidth - tip.offsetWidth))}px`;
  tip.style.top = `${event.clientY + 16}px`;
}

/** @param {MouseEvent} event */
function selectAt(event) {
  const { lane, box } = boxAt(event);
  if (!box || !lane || lane.track.kind === "counter" || lane.track.kind === "instants") {
    update({ call: null, range: null });
    return;
  }
  const { from, to, steps } = scene.picture;
  const [start, end] = [box[2], box[3]].map((step) => from + (to - from) * step / steps);
  if (lane.track.kind !== "calls") {
    update({ call: null, range: end > start ? [start, end] : null });
    return;
  }
  const place = viewScale().invert(event.clientX);
  const row = box[6] & FLAGS.instruction ? box[1] - 1 : box[1];
  update({ call: [box[0], row, place > start && place < end ? place : (start + end) / 2],
    range: null, tab: "call" });
}

/** @param {MouseEvent} down */
function beginSelecting(down) {
  if (report || down.button || down.shiftKey || down.clientX < LABEL_WIDTH ||
      down.clientX >= byId("tracks").clientWidth) return;
  const start = viewScale().invert(down.clientX);
  const drag = new AbortController();
  addEventListener("mousemove", ({ clientX }) => {
    const end = viewScale().clamp(true).invert(clientX);
    if (!scene.dragged && Math.abs(clientX - down.clientX) < LEAST_DRAG) return;
    scene.dragged = [Math.min(start, end), Math.max(start, end)];
    draw();
  }, drag);
  addEventListener("mouseup", () => {
    const range = scene.dragged;
    drag.abort();
    scene.dragged = null;
    if (range) update({ range: range[0] < range[1] ? range : null, call: null });
    else if (down.target !== byId("ruler")) selectAt(down);
    draw();
  }, drag);
}

/**
 * d3 follows the gesture. Its transform cannot span a billionfold zoom with any precision, so only
 * each change of it is used.
 * @param {HTMLElement} element
 */
function followZoom(element) {
  let last = d3.zoomIdentity;
  /** @type {import("d3-zoom").ZoomBehavior<HTMLElement, unknown>} */
  const zoom = d3.zoom();
  zoom.filter((/** @type {MouseEvent} */ event) =>
    event.type === "wheel" ? event.ctrlKey || event.metaKey : event.shiftKey && !event.button)
    .wheelDelta(({ deltaY }) => -Math.sign(deltaY) * Math.min(Math.abs(deltaY) / 50, 0.6))
    .on("zoom", (/** @type {{ transform: import("d3-zoom").ZoomTransform }} */ { transform }) => {
      const k = transform.k / last.k;
      const change = d3.zoomIdentity.translate(transform.x - last.x * k, 0).scale(k);
      const [from, to] = change.rescaleX(viewScale()).domain();
      last = transform;
      moveTo([from, to]);
    })
    .on("end", () => d3.select(element).property("__zoom", last = d3.zoomIdentity));
  d3.select(element).call(zoom).on("dblclick.zoom", null);
  element.addEventListener("wheel", (event) => {
    const pixels = event.shiftKey ? event.deltaX || event.deltaY : event.deltaX;
    if (event.ctrlKey || (!event.shiftKey && Math.abs(pixels) <= Math.abs(event.deltaY))) return;
    event.preventDefault();
    pan(pixels / pictureWidth());
  }, { passive: false });
  element.addEventListener("mousedown", beginSelecting);
}

/** @param {number} views */
function pan(views) {
  const [from, to] = state.view;
  moveTo([from + views * (to - from), to + views * (to - from)]);
}

/** @param {number} factor */
function zoomBy(factor) {
  const [from, to] = state.view;
  const fixed = pointerX === null ? (from + to) / 2 : viewScale().invert(pointerX);
  moveTo([fixed + (from - fixed) * factor, fixed + (to - fixed) * factor]);
}

/** @type {Record<string, ((milliseconds: number) => void) | undefined>} */
const MOVES = {
  KeyW: (milliseconds) => zoomBy(2 ** (-milliseconds / MS_TO_DOUBLE)),
  KeyS: (milliseconds) => zoomBy(2 ** (milliseconds / MS_TO_DOUBLE)),
  KeyA: (milliseconds) => pan(-milliseconds / MS_TO_PAN_A_VIEW),
  KeyD: (milliseconds) => pan(milliseconds / MS_TO_PAN_A_VIEW),
};

/** @type {Set<string>} */
const held = new Set();

/** @param {string} code */
function hold(code) {
  let movedUntil = performance.now() + FIRST_KEY_MS;
  const go = (/** @type {number} */ now) => {
    if (!held.has(code)) return;
    if (now > movedUntil) MOVES[code]?.(Math.min(now - movedUntil, FIRST_KEY_MS));
    movedUntil = Math.max(movedUntil, now);
    requestAnimationFrame(go);
  };
  held.add(code);
  MOVES[code]?.(FIRST_KEY_MS);
  requestAnimationFrame(go);
}

function setUpKeys() {
  const help = /** @type {HTMLDialogElement} */ (byId("help"));
  const showWhole = () => moveTo([axis.from, axis.to]);
  /** @type {Record<string, (() => void) | undefined>} */
  const actions = {
    f: focusSelection,
    0: showWhole,
    "/": () => inputById("search").select(),
    "?": () => help.showModal(),
    escape: () => update({ call: null, range: null }),
  };
  addEventListener("keydown", (event) => {
    if (event.target === byId("search") || help.open || event.ctrlKey || event.metaKey ||
        event.altKey) return;
    const action = actions[event.key.toLowerCase()];
    if (action) event.preventDefault();
    if (MOVES[event.code] && !held.has(event.code)) hold(event.code);
    else action?.();
  });
  addEventListener("keyup", (event) => held.delete(event.code));
  addEventListener("blur", () => held.clear());
  byId("whole").onclick = showWhole;
  byId("help-button").onclick = () => help.showModal();
  byId("help-close").onclick = () => help.close();
}

export function setUpGestures() {
  const list = byId("tracks");
  const splitter = byId("splitter");
  followZoom(list);
  followZoom(byId("ruler"));
  setUpKeys();
  list.onscroll = draw;
  list.onmousemove = point;
  list.onmouseleave = () => {
    byId("tip").hidden = true;
    pointerX = null;
  };
  splitter.onpointerdown = ({ pointerId }) => splitter.setPointerCapture(pointerId);
  splitter.onpointermove = ({ pointerId, clientY }) => {
    if (!splitter.hasPointerCapture(pointerId)) return;
    byId("details").style.height = `${Math.max(30, innerHeight - Math.max(clientY, 180))}px`;
  };
}
