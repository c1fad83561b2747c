// A table that sorts by any column. Columns with nothing in them are left out.
import { add, byId } from "./dom.js";
import { shown } from "./format.js";

/**
 * @typedef {(string | number)[]} Cells
 * @typedef {object} TableOptions
 * @property {number} count How many rows there would be, if all were given.
 * @property {Record<number, (value: number) => string>} [formats]
 * @property {(row: Cells) => void} [choose]
 */

/**
 * @param {string} id
 * @param {string[]} titles
 * @param {Cells[]} rows
 * @param {TableOptions} options
 */
export function showTable(id, titles, rows, { count, formats = {}, choose }) {
  const parent = byId(id);
  parent.replaceChildren();
  if (!rows.length) {
    add(parent, "p", "There is nothing here.", "note");
    return;
  }
  if (count > rows.length) {
    add(parent, "p", `The costliest ${shown(rows.length)} of ${shown(count)} are shown.`, "note");
  }
  const columns = [...titles.keys()].filter((column) => rows.some((row) => row[column]));
  const align = (/** @type {number} */ column) =>
    typeof rows[0][column] === "number" ? "number" : "";
  const table = add(add(parent, "div", "", "scroll"), "table");
  const head = add(add(table, "thead"), "tr");
  const body = add(table, "tbody");
  const fill = () => {
    body.replaceChildren();
    for (const row of rows) {
      const line = add(body, "tr", "", choose ? "link" : "");
      line.onclick = () => choose?.(row);
      for (const column of columns) {
        const value = row[column];
        add(line, "td", typeof value === "number" ? (formats[column] ?? shown)(value) : value,
          align(column));
      }
    }
  };
  for (const column of columns) {
    const cell = add(head, "th", titles[column], align(column));
    cell.onclick = () => {
      const rising = cell.ariaSort ? cell.ariaSort === "descending" : !align(column);
      for (const other of head.children) other.removeAttribute("aria-sort");
      cell.ariaSort = rising ? "ascending" : "descending";
      rows.sort((a, b) =>
        (Number(a[column] > b[column]) - Number(a[column] < b[column])) * (rising ? 1 : -1));
      fill();
    };
  }
  fill();
}
