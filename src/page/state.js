// What is in view and what is selected. The URL holds it, so that reload and Back work.
import { axis } from "./format.js";

// Changes of the view that follow one another so closely are one step of the history.
const SAME_STEP_MS = 700;
// Browsers limit how often the URL may change.
const URL_INTERVAL_MS = 100;

/** @type {ViewState} */
export const state = { view: [0, 1], range: null, call: null, search: "", tab: "functions" };

/** @type {[keys: (keyof ViewState)[], listener: () => void][]} */
const listeners = [];
let movedAt = -Infinity;
let urlTimer = 0;

/**
 * @param {(keyof ViewState)[]} keys
 * @param {() => void} listener
 */
export function watch(keys, listener) {
  listeners.push([keys, listener]);
}

/**
 * Keeps a view within the axis, and wide enough for a double to tell its pixels apart.
 * @param {Interval} view
 * @returns {Interval}
 */
export function bounded([from, to]) {
  const least = Math.max(1e-4, Math.min(to, axis.length) * 1e-12);
  const length = Math.min(Math.max(to - from, least), axis.length);
  const start = Math.max(0, Math.min((from + to - length) / 2, axis.length - length));
  const fits = from >= 0 && to <= axis.length && to - from >= least;
  return fits ? [from, to] : [start, start + length];
}

function urlOfState() {
  const parts = Object.entries(state).filter(([, value]) => value)
    .map(([key, value]) => `${key}=${encodeURIComponent(String(value)).replaceAll("%2C", ",")}`);
  return `#${parts.join("&")}`;
}

/** @returns {ViewState} */
function stateOfUrl() {
  const parts = new URLSearchParams(location.hash.slice(1));
  /** @type {(key: string, count: number) => number[] | null} */
  const numbers = (key, count) => {
    const values = parts.get(key)?.split(",").map(Number);
    return values?.length === count && values.every(Number.isFinite) ? values : null;
  };
  const view = numbers("view", 2);
  const range = numbers("range", 2);
  const call = numbers("call", 3);
  return {
    view: bounded(view && view[0] < view[1] ? [view[0], view[1]] : [axis.from, axis.to]),
    range: range && range[0] < range[1] ? [range[0], range[1]] : null,
    call: call && [call[0], call[1], call[2]],
    search: parts.get("search") ?? "",
    tab: parts.get("tab") ?? "functions",
  };
}

/** @param {Partial<ViewState>} changes */
function keysChangedBy(changes) {
  const keys = /** @type {(keyof ViewState)[]} */ (Object.keys(changes));
  return keys.filter((key) => String(changes[key]) !== String(state[key]));
}

/** @param {(keyof ViewState)[]} changed */
function tell(changed) {
  for (const [keys, listener] of listeners) {
    if (keys.some((key) => changed.includes(key))) listener();
  }
}

function replaceUrl() {
  clearTimeout(urlTimer);
  urlTimer = 0;
  history.replaceState(null, "", urlOfState());
}

/** @param {Partial<ViewState>} changes */
export function update(changes) {
  const changed = keysChangedBy(changes);
  const selects = changed.includes("range") || changed.includes("call");
  const moves = changed.includes("view");
  const isStep = selects || (moves && performance.now() - movedAt > SAME_STEP_MS);
  if (isStep && urlTimer) replaceUrl();
  Object.assign(state, changes);
  if (isStep) history.pushState(null, "", urlOfState());
  else if (changed.length) urlTimer ||= setTimeout(replaceUrl, URL_INTERVAL_MS);
  if (selects || moves) movedAt = selects ? -Infinity : performance.now();
  tell(changed);
}

export function followUrl() {
  addEventListener("popstate", () => {
    const changed = keysChangedBy(stateOfUrl());
    Object.assign(state, stateOfUrl());
    movedAt = -Infinity;
    tell(changed);
  });
  Object.assign(state, stateOfUrl());
  tell(["view", "range", "call", "search", "tab"]);
}
