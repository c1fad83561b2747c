// Asking the server, with a progress bar for whatever takes long.
import { byId } from "./dom.js";

const PROGRESS_MS = 200;
const reportText = document.getElementById("data")?.textContent;

/**
 * A report has its data in the page, and no server.
 * @type {SavedReport | null}
 */
export const report = reportText ? JSON.parse(reportText) : null;

/** @type {Map<string, AbortController>} */
const underWay = new Map();

/**
 * @template {keyof Answers} Path
 * @param {Path} path
 * @param {Record<string, string | number>} [parameters]
 * @param {AbortSignal} [signal]
 * @returns {Promise<Answers[Path]>}
 */
export async function get(path, parameters = {}, signal) {
  const query = new URLSearchParams(Object.entries(parameters).map(([k, v]) => [k, String(v)]));
  const response = await fetch(`${path}?${query.toString()}`, { signal }).catch(() => {
    throw new Error("The server does not answer. Is traceloom view still running?");
  });
  if (response.ok) return response.json();
  const isJson = response.headers.get("Content-Type") === "application/json";
  throw new Error(isJson ? (await response.json()).error : await response.text());
}

/** @param {number | null} share */
export function showProgress(share) {
  byId("progress").hidden = share === null;
  byId("progress-done").style.width = `${100 * (share ?? 0)}%`;
}

/**
 * Stops the work that is under way for a purpose. The server sees the connection close.
 * @param {string} purpose
 */
export function abandon(purpose) {
  underWay.get(purpose)?.abort();
}

/**
 * Gives null if a later question for the same purpose has superseded it.
 * @template {keyof Answers} Path
 * @param {string} purpose
 * @param {Path} path
 * @param {Record<string, string | number>} parameters
 */
export async function ask(purpose, path, parameters) {
  const controller = new AbortController();
  abandon(purpose);
  underWay.set(purpose, controller);
  const timer = setInterval(() => {
    get("progress").then(({ progress }) => showProgress(underWay.size ? progress : null), () => {});
  }, PROGRESS_MS);
  try {
    const answer = await get(path, parameters, controller.signal);
    return controller.signal.aborted ? null : answer;
  } catch (error) {
    if (controller.signal.aborted) return null;
    throw error;
  } finally {
    clearInterval(timer);
    if (underWay.get(purpose) === controller) underWay.delete(purpose);
    if (!underWay.size) showProgress(null);
  }
}
