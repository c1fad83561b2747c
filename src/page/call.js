// The selected call: its stack, its source with counts, and its disassembly.
import { add, byId } from "./dom.js";
import { axis, estimateText, preciseText, shown } from "./format.js";
import { abandon, ask } from "./server.js";
import { state, update } from "./state.js";

/** @type {{ call: Call | null }} */
export const selected = { call: null };

/**
 * @param {Element} parent
 * @param {number} count
 * @param {number} most
 * @param {string} place
 * @param {string} text
 */
function addCodeRow(parent, count, most, place, text) {
  const row = add(parent, "div", "", count ? "row" : "row idle");
  const cell = add(row, "span", count ? shown(count) : "", "count");
  if (count) cell.style.background = `rgb(255 138 60 / ${0.08 + 0.55 * count / most})`;
  add(row, "span", place, "place");
  add(row, "span", text);
  return row;
}

/** @param {string} line */
function chooseLine(line) {
  for (const id of ["source", "disassembly"]) {
    const rows = [...byId(id).querySelectorAll("div")];
    rows.forEach((row) => row.classList.toggle("chosen", row.dataset.line === line));
    rows.find((row) => row.dataset.line === line)?.scrollIntoView({ block: "nearest" });
  }
}

/**
 * @param {HTMLElement} row
 * @param {number} source
 * @param {number} line
 */
function linkLine(row, source, line) {
  row.dataset.line = `${source}:${line}`;
  row.classList.add("link");
  row.onclick = () => chooseLine(`${source}:${line}`);
}

/**
 * A line's count is that of its instruction which ran most. With only conditional ones it is not
 * known.
 * @param {Source} source
 * @param {number} number
 * @param {Executed[]} executed
 * @param {number} most
 */
function addSource(source, number, executed, most) {
  /** @type {Map<number, number>} */
  const counts = new Map();
  for (const { line, count, uncertain } of executed.filter((each) => each.source === number)) {
    counts.set(line, Math.max(counts.get(line) ?? 0, uncertain ? 0 : count));
  }
  const parent = byId("source");
  add(parent, "div", source.path, "file");
  if (source.problem) {
    add(parent, "p", `${source.problem}. If the sources are elsewhere, give --source-map OLD=NEW.`,
      "note");
  }
  const texts = new Map(source.lines.map(([line, text, cut]) => [line, cut ? `${text}…` : text]));
  const lines = [...new Set([...texts.keys(), ...counts.keys()])].sort((a, b) => a - b);
  lines.forEach((line, i) => {
    const row = addCodeRow(parent, counts.get(line) ?? 0, most, `${line}`, texts.get(line) ?? "");
    row.classList.toggle("after-skip", i > 0 && lines[i - 1] + 1 < line);
    if (counts.get(line) === 0) row.children[0].textContent = "unknown";
    if (counts.has(line)) linkLine(row, number, line);
  });
}

/** @param {FoundCall} answer */
function showCode({ sources, executed }) {
  const most = executed.reduce((count, each) => Math.max(count, each.count), 1);
  byId("source").replaceChildren();
  byId("disassembly").replaceChildren();
  sources.forEach((source, i) => addSource(source, i + 1, executed, most));
  if (!sources.length) add(byId("source"), "p", "This code has no line information.", "note");
  executed.forEach((each, i) => {
    const row = addCodeRow(byId("disassembly"), each.count, most, each.address, each.text);
    row.classList.toggle("after-skip", i > 0 && !each.follows);
    if (each.source) linkLine(row, each.source, each.line);
  });
}

/** @param {Call} call */
function factsOf(call) {
  const isWhole = call.hasStart && call.hasEnd;
  const lacks = call.hasStart ? "end was" : call.hasEnd ? "start was" : "start and end were";
  const start = preciseText(call.from, Math.max(axis.resolution / 10, 1));
  const at = axis.origin && ` (--at ${BigInt(axis.origin) + BigInt(Math.ceil(call.from))})`;
  const cut = `its ${lacks} not traced`;
  return [call.binary, `${isWhole ? "took" : "at least"} ${estimateText(call.to - call.from)}`,
    `from ${start}${at ?? ""}`, isWhole ? "" : cut, call.endsInJump ? "ends in a tail call" : ""]
    .filter(Boolean).join(" · ");
}

/** @param {FoundCall} answer */
function showCall(answer) {
  const { call } = answer;
  byId("call-name").textContent = byId("call-name").title = call.name;
  byId("call-facts").textContent = factsOf(call);
  byId("stack").replaceChildren();
  for (const [row, name] of [...[...answer.callers, call.name].entries()].reverse()) {
    const item = add(byId("stack"), "li", name, "link");
    item.title = name;
    if (row < answer.callers.length) {
      item.onclick = () => update({ call: [call.track, row, state.call?.[2] ?? call.from] });
    }
  }
  showCode(answer);
}

/** @param {string} title */
function clearCall(title) {
  byId("call-name").textContent = title;
  for (const id of ["call-facts", "stack", "source", "disassembly"]) byId(id).replaceChildren();
}

/** Loads the call that the state names. Returns false if another has been named since. */
export async function loadCall() {
  selected.call = null;
  abandon("call");
  if (!state.call) return true;
  const [track, row, from] = state.call;
  clearCall("Decoding…");
  const answer = await ask("call", "call", { track, row, from });
  if (answer?.call) showCall(answer);
  else if (answer) clearCall("No call is there. Zoom in, and select it again.");
  if (answer) selected.call = answer.call ?? null;
  return answer !== null;
}
