// Numbers, times and colours.

/** @type {Axis} */
export const axis = { length: 1, from: 0, to: 1, unit: "ns", resolution: 0, remark: "" };

/** @type {[size: number, name: string][]} */
const TIME_UNITS = [[1e9, "s"], [1e6, "ms"], [1e3, "µs"], [1, "ns"]];

/** @type {Map<string, string>} */
const colours = new Map();

/** @param {number} value */
export const shown = (value, decimals = 0) =>
  value.toLocaleString("en", { maximumFractionDigits: Math.min(decimals, 20) });

/**
 * Writes one of a counter's values.
 * @param {Track} track
 * @param {number} value
 */
export const valueText = (track, value) => track.isAddress ? `0x${value.toString(16)}`
  : Number.isInteger(value) ? shown(value)
    : value.toLocaleString("en", { maximumSignificantDigits: 7 });

/**
 * @param {number} count
 * @param {string} thing
 */
export const counted = (count, thing) => `${shown(count)} ${thing}${count === 1 ? "" : "s"}`;

/**
 * Writes a length on the axis, with enough decimals to show a step.
 * @param {number} length
 * @param {number} step
 */
export function preciseText(length, step, unitFor = length) {
  const [size, name] = axis.unit !== "ns" ? [1, axis.unit]
    : TIME_UNITS.find(([each]) => Math.abs(unitFor) >= each) ?? [1, "ns"];
  const decimals = step > 0 ? Math.max(0, Math.ceil(-Math.log10(step / size) - 1e-9)) : 0;
  return `${shown(length / size, decimals)} ${name}`;
}

/** @param {number} length */
export const lengthText = (length) => preciseText(length, length / 200);

/**
 * The same for instruction trace, whose times between two readings are estimates.
 * @param {number} length
 */
export const estimateText = (length) => (axis.resolution ? "≈ " : "") + lengthText(length);

/** @param {string} name */
export function colour(name) {
  let found = colours.get(name);
  if (found) return found;
  let hash = 7;
  for (let i = 0; i < name.length; i++) hash = (hash * 31 + name.charCodeAt(i)) % 99991;
  found = `hsl(${hash * 47 % 360} ${48 + hash % 20}% ${70 + hash % 11}%)`;
  colours.set(name, found);
  return found;
}

/**
 * @param {string} name
 * @param {string} part
 */
export const contains = (name, part) => name.toLowerCase().includes(part.toLowerCase());
