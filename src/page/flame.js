// The flame graph of some figures.
import { add, byId } from "./dom.js";
import { colour, contains, shown } from "./format.js";
import { state } from "./state.js";

/** @type {FlameChart | null} */
let chart = null;

export function searchFlameGraph() {
  if (state.search) chart?.search(state.search);
  else chart?.clear();
}

/** @param {Figures} figures */
export function showFlameGraph(figures) {
  /** @type {FlameFrame} */
  const root = { name: "all", value: figures.instructions || figures.samples, children: [] };
  const frames = new Map([[0, root]]);
  for (const [name, index, caller, value] of figures.frames) {
    const frame = { name, value, children: [] };
    frames.set(index, frame);
    frames.get(caller)?.children.push(frame);
  }
  chart = null;
  byId("flame").replaceChildren();
  if (!figures.frames.length) {
    add(byId("flame"), "p", "There are no call stacks here.", "note");
    return;
  }
  const unit = figures.instructions ? "instructions" : "samples";
  chart = flamegraph().width(byId("flame").clientWidth - 40).inverted(true).sort(true)
    .minFrameSize(1).transitionDuration(0).selfValue(false)
    .setColorMapper((node) => node.highlight ? "#e600e6" : colour(node.data.name))
    .setLabelHandler((node) => `${node.data.name}: ${shown(node.data.value)} ${unit} ` +
      `(${(100 * node.data.value / root.value).toFixed(2)}%)`)
    .setDetailsHandler((text) => { byId("flame-details").textContent = text; })
    .setSearchMatch((node, term) => contains(node.data.name, term));
  d3.select("#flame").datum(root).call(chart);
  byId("reset").onclick = () => chart?.resetZoom();
  searchFlameGraph();
}
