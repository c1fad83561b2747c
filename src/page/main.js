// Starts the page, and joins its parts.
import { loadCall } from "./call.js";
import { byId, showError } from "./dom.js";
import { setUpPanels, showPanels } from "./figures.js";
import { searchFlameGraph } from "./flame.js";
import { axis } from "./format.js";
import { focusInstructions, focusSelection, setUpGestures } from "./gestures.js";
import { setUpSearch } from "./search.js";
import { get, report, showProgress } from "./server.js";
import { followUrl, state, watch } from "./state.js";
import { draw, fetchPicture, setUpNotes, showPicture } from "./timeline.js";
import { layOut, reveal, setUpTracks } from "./tracks.js";

const STATUS_MS = 100;
const MOST_REPORT_HEIGHT = 800;

async function awaitIndex() {
  for (;;) {
    const status = await get("status");
    showProgress("progress" in status ? status.progress : null);
    if (!("progress" in status)) return status;
    await new Promise((resolve) => setTimeout(resolve, STATUS_MS));
  }
}

async function followCall() {
  if (state.call) reveal(state.call[0], state.call[1]);
  const isCurrent = loadCall();
  draw();
  if (!await isCurrent) return;
  draw();
  await showPanels();
}

async function start() {
  const status = report?.status ?? await awaitIndex();
  Object.assign(axis, status.axis);
  document.body.classList.toggle("report", report !== null);
  byId("captures").textContent = status.captures.join(", ");
  document.title = `${status.captures.join(", ")} · traceloom`;
  byId("main").hidden = false;
  setUpNotes();
  setUpTracks(status.tracks, draw);
  setUpPanels(status);
  setUpGestures();
  setUpSearch();
  byId("call-zoom").onclick = focusSelection;
  byId("call-instructions").onclick = focusInstructions;
  watch(["view"], fetchPicture);
  watch(["range", "search"], draw);
  watch(["search"], searchFlameGraph);
  if (report) {
    showPicture(report.picture);
    byId("timeline").style.height = `${Math.min(layOut() + 1, MOST_REPORT_HEIGHT)}px`;
  } else {
    watch(["call"], followCall);
  }
  watch(["range", "call", "tab"], showPanels);
  followUrl();
  new ResizeObserver(() => void fetchPicture()).observe(byId("timeline"));
  addEventListener("resize", () => void showPanels(true));
}

addEventListener("error", (event) => event.error && showError(event.error));
addEventListener("unhandledrejection", (event) => showError(event.reason));
byId("dismiss").onclick = () => { byId("error").hidden = true; };
start().catch(showError).finally(() => { byId("loading").hidden = true; });
