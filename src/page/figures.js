// The panels below the timeline. Their figures are of the range, or else of the selected call, or
// else of everything.
import { selected } from "./call.js";
import { add, byId } from "./dom.js";
import { showFlameGraph } from "./flame.js";
import { axis, counted, lengthText, shown } from "./format.js";
import { abandon, ask, report } from "./server.js";
import { state, update } from "./state.js";
import { showTable } from "./table.js";

const TABS = ["functions", "flame", "spans", "lines", "call", "warnings"];

/** @type {{ scope: string, figures: Figures | null, hasFlameGraph: boolean }} */
const loaded = { scope: "", figures: null, hasFlameGraph: false };

/** @type {Set<string>} */
const offered = new Set();

/**
 * @param {Figures} figures
 * @param {string} subject
 */
function showFigures(figures, subject) {
  const counts = [figures.instructions && counted(figures.instructions, "instruction"),
    figures.samples && `${counted(figures.samples, "sample")} (not exact)`,
    figures.functionCount && counted(figures.functionCount, "function"),
    figures.spanCount && counted(figures.spanCount, "kind") + " of span"];
  byId("summary").textContent = `${subject}: ${counts.filter(Boolean).join(", ") || "nothing ran"}`;
  // Where the axis counts instructions, lengths would only repeat them.
  const hasLengths = axis.resolution > 0 && axis.unit !== "units";
  const length = axis.unit === "cycles" ? "cycles" : "time";
  showTable("functions", ["Function", "Own instructions", "Inclusive", "Calls", "Samples",
    `Own ${length} (estimated)`, `Inclusive ${length} (estimated)`, "Binary"],
  figures.functions.map((row) => hasLengths ? row : [...row.slice(0, 5), 0, 0, row[7]]),
  { count: figures.functionCount, formats: { 5: lengthText, 6: lengthText },
    choose: (row) => update({ search: String(row[0]) }) });
  showTable("spans", ["Span", "Count", "Minimum", "Mean", "Maximum", "Unit", "Handler"],
    figures.spans, { count: figures.spanCount });
  Object.assign(loaded, { figures, hasFlameGraph: false });
}

/** @returns {[subject: string, parameters: Record<string, number>]} */
function scopeOfFigures() {
  const { call } = selected;
  if (state.range) {
    const [from, to] = state.range;
    return [`The selected ${lengthText(to - from)}`, { from, to }];
  }
  if (call && call.to > call.from) {
    return ["This call", { from: call.from, to: call.to, track: call.track }];
  }
  return ["Everything", { from: 0, to: axis.length }];
}

/** @param {string} shownTab */
async function loadFigures(shownTab) {
  const [subject, parameters] = scopeOfFigures();
  const scope = JSON.stringify(parameters);
  if (shownTab === "flame") parameters.stacks = 1;
  if (scope === loaded.scope && !(parameters.stacks && loaded.figures?.lacksStacks)) return;
  abandon("figures");
  Object.assign(loaded, { scope: "", figures: null });
  byId("summary").textContent = "";
  byId("details").classList.add("stale");
  // A long call's figures are long work, so they wait until they are wanted.
  if (shownTab === "call") return;
  loaded.scope = scope;
  const figures = await ask("figures", "figures", parameters);
  if (!figures) return;
  byId("details").classList.remove("stale");
  showFigures(figures, subject);
  // The flame graph may have been chosen meanwhile.
  if (!parameters.stacks) await loadFigures(currentTab());
}

function currentTab() {
  if (state.call) offered.add("call");
  else offered.delete("call");
  return offered.has(state.tab) ? state.tab : TABS.find((name) => offered.has(name)) ?? "";
}

export async function showPanels(hasResized = false) {
  const current = currentTab();
  for (const button of byId("tabs").querySelectorAll("button")) {
    button.hidden = !offered.has(button.name);
    button.ariaSelected = String(button.name === current);
    byId(`${button.name}-panel`).hidden = report ? button.hidden : button.name !== current;
  }
  if (!report) await loadFigures(current);
  loaded.hasFlameGraph &&= !hasResized;
  if (loaded.figures && !loaded.hasFlameGraph && !byId("flame-panel").hidden) {
    loaded.hasFlameGraph = true;
    showFlameGraph(loaded.figures);
  }
}

/** @param {Status} status */
export function setUpPanels({ tracks, warnings }) {
  const hasCode = tracks.some((track) => track.kind === "calls" || track.name === "samples");
  if (hasCode) offered.add("functions").add("flame");
  if (report?.figures.spanCount || tracks.some((track) => track.kind === "spans")) {
    offered.add("spans");
  }
  if (report?.lines.length) offered.add("lines");
  if (warnings.length) offered.add("warnings");
  warnings.forEach((warning) => add(byId("warnings"), "li", warning));
  for (const name of TABS) {
    const panel = byId(`${name}-panel`);
    const title = panel.dataset.title ?? name;
    const button = add(byId("tabs"), "button",
      name === "warnings" ? `${title} (${warnings.length})` : title);
    button.name = name;
    button.onclick = () => update({ tab: name });
    panel.prepend(add(panel, "h2", title));
  }
  if (!report) return;
  showFigures(report.figures, "Everything");
  showTable("lines", ["File", "Line", "Function", "Instructions", "Times run"], report.lines,
    { count: report.lineCount,
      formats: { 1: String, 4: (count) => count < 0 ? "unknown" : shown(count) } });
}
