// Finding a function, and going to its calls.
import { selected } from "./call.js";
import { add, byId, inputById } from "./dom.js";
import { axis, counted, estimateText } from "./format.js";
import { viewAround } from "./gestures.js";
import { ask, report } from "./server.js";
import { state, update, watch } from "./state.js";

const MOST_MATCHES = 12;
// A call that is narrower than this share of the view is zoomed to.
const LEAST_SHARE = 0.02;

/** @type {string[]} */
let candidates = [];
let highlighted = 0;
/** @type {Call | null} */
let lastFound = null;

/** @param {string} text */
const tellFound = (text) => { byId("found").textContent = text; };

/**
 * A name that is just what was typed comes first, and then the costliest.
 * @param {string} purpose
 * @param {string} name
 */
async function findFunctions(purpose, name) {
  const answer = await ask(purpose, "functions", { name });
  return answer?.functions.sort((a, b) => Number(b[0] === name) - Number(a[0] === name));
}

/** @param {number} index */
function highlight(index) {
  highlighted = Math.max(0, Math.min(index, candidates.length - 1));
  [...byId("matches").children].forEach((item, i) => {
    item.ariaSelected = String(i === highlighted);
  });
}

function closeMatches() {
  byId("matches").hidden = true;
  candidates = [];
}

async function showMatches() {
  const rows = state.search ? await findFunctions("matches", state.search) : [];
  if (!rows || document.activeElement !== byId("search")) return;
  byId("matches").replaceChildren();
  candidates = rows.slice(0, MOST_MATCHES).map(([name]) => name);
  for (const [name, , , calls, , , , binary] of rows.slice(0, MOST_MATCHES)) {
    const item = add(byId("matches"), "li");
    add(item, "span", name);
    add(item, "small", `${binary} · ${counted(calls, "call")}`);
    item.onmousedown = () => {
      closeMatches();
      update({ search: name });
      void goToCall("next");
    };
  }
  byId("matches").hidden = !rows.length;
  highlight(0);
  tellFound(rows.length || !state.search ? "" : "No function that ran has this name.");
}

/** Gives the function that is meant, and writes its whole name in the box. */
async function chosenName() {
  const name = candidates[highlighted] ?? (state.search
    ? (await findFunctions("search", state.search))?.[0]?.[0] : selected.call?.name);
  closeMatches();
  byId("search").blur();
  if (name) update({ search: name });
  else tellFound(state.search ? "No function that ran has this name." : "Type a function's name.");
  return name;
}

/**
 * @param {Call} call
 * @param {boolean} mayStay The view stays as it is if it shows the call well.
 */
function selectFound(call, mayStay) {
  const [from, to] = state.view;
  const isVisible = mayStay && call.from >= from && call.to <= to &&
    call.to - call.from > LEAST_SHARE * (to - from);
  lastFound = call;
  update({ view: isVisible ? state.view : viewAround(call.from, call.to), range: null,
    call: [call.track, call.row, call.from], tab: "call" });
}

/**
 * Gives the place to search from: the start of the call that is selected, or an end of the view.
 * @param {string} name
 * @param {boolean} isNext
 */
function searchStart(name, isNext) {
  const call = selected.call ?? (state.call && lastFound);
  if (call?.name === name) return call.from;
  return isNext ? state.view[0] || -1 : state.view[1];
}

/** @param {"next" | "previous" | "slowest"} which */
async function goToCall(which) {
  const name = await chosenName();
  if (!name) return;
  const isNext = which === "next";
  tellFound("Searching…");
  let answer = await ask("search", which, { name, from: searchStart(name, isNext) });
  const wraps = answer && !answer.call && which !== "slowest";
  if (wraps) answer = await ask("search", which, { name, from: isNext ? -1 : axis.length });
  if (!answer) return;
  if (!answer.call) {
    tellFound(which === "slowest" ? "No call has both its start and its end in the trace."
      : "The trace has no call of it.");
    return;
  }
  const length = estimateText(answer.call.to - answer.call.from);
  tellFound(which === "slowest" ? `The slowest of ${counted(answer.compared, "call")}: ${length}`
    : wraps ? `Went round to the ${isNext ? "first" : "last"} call.` : "");
  selectFound(answer.call, which !== "slowest");
}

/** @param {KeyboardEvent} event */
function takeKey(event) {
  const isInBox = event.target === byId("search");
  if (event.key === "Enter" && !(event.target instanceof HTMLButtonElement)) {
    void goToCall(event.shiftKey ? "previous" : "next");
  } else if (isInBox && (event.key === "ArrowDown" || event.key === "ArrowUp")) {
    event.preventDefault();
    highlight(highlighted + (event.key === "ArrowDown" ? 1 : -1));
  } else if (isInBox && event.key === "Escape") {
    byId("search").blur();
  }
}

export function setUpSearch() {
  const box = inputById("search");
  watch(["search"], () => { box.value = state.search; });
  box.oninput = () => {
    candidates = [];
    update({ search: box.value });
    if (!report) void showMatches();
  };
  if (report) return;
  box.onblur = closeMatches;
  addEventListener("keydown", takeKey);
  for (const which of /** @type {const} */ (["next", "previous", "slowest"])) {
    // The box keeps the focus, and so its choice, until the click.
    byId(which).onmousedown = (event) => event.preventDefault();
    byId(which).onclick = () => goToCall(which);
  }
}
