// What the server sends, or a report holds. src/common/viewer_json.h and src/cli/server write it.

interface Axis {
  length: number;
  from: number;
  to: number;
  unit: string;
  resolution: number;
  remark: string;
  /** A whole number, which may not fit in a double. */
  origin?: string;
}

interface Track {
  number: number;
  kind: "core" | "handlers" | "gaps" | "calls" | "spans" | "instants" | "counter";
  group: string;
  name: string;
  rows: number;
  instructions: number;
  least: number;
  most: number;
  /** These two are of a watched variable. */
  type: string;
  isAddress: boolean;
}

interface Status {
  captures: string[];
  axis: Axis;
  tracks: Track[];
  warnings: string[];
}

/** Its ends count steps from the picture's start. */
type Box = [track: number, row: number, from: number, to: number, name: number, count: number,
  flags: number, value?: number, least?: number, most?: number];

interface Picture {
  from: number;
  to: number;
  steps: number;
  coarse: boolean;
  boxes: Box[];
  names: string[];
}

type FunctionRow = [name: string, instructions: number, inclusive: number, calls: number,
  samples: number, length: number, inclusiveLength: number, binary: string];

interface Functions {
  functionCount: number;
  functions: FunctionRow[];
}

interface Figures extends Functions {
  instructions: number;
  samples: number;
  lacksStacks: boolean;
  frames: [name: string, index: number, caller: number, weight: number][];
  spanCount: number;
  spans: [name: string, count: number, least: number, mean: number, most: number, unit: string,
    handler: string][];
}

interface Call {
  name: string;
  binary: string;
  track: number;
  row: number;
  from: number;
  to: number;
  hasStart: boolean;
  hasEnd: boolean;
  endsInJump: boolean;
}

interface Executed {
  address: string;
  follows: boolean;
  count: number;
  /** It was reached so often, but may not have taken effect. */
  uncertain: boolean;
  text: string;
  /** This counts from 1, and is 0 where there is no line. */
  source: number;
  line: number;
}

interface Source {
  path: string;
  problem: string;
  lines: [number: number, text: string, isCut: boolean][];
}

interface FoundCall {
  compared: number;
  call: Call;
  callers: string[];
  sources: Source[];
  executed: Executed[];
}

type CallAnswer = FoundCall | { call?: undefined };

interface Answers {
  status: Status | { progress: number };
  progress: { progress: number };
  picture: Picture;
  figures: Figures;
  functions: Functions;
  call: CallAnswer;
  next: CallAnswer;
  previous: CallAnswer;
  slowest: CallAnswer;
}

interface SavedReport {
  status: Status;
  picture: Picture;
  figures: Figures;
  lineCount: number;
  lines: [file: string, line: number, name: string, instructions: number, count: number][];
}

// What the page keeps.

type Interval = [from: number, to: number];

/** The frame in a row of a track, at a place on the axis. */
type FramePlace = [track: number, row: number, place: number];

interface ViewState {
  view: Interval;
  range: Interval | null;
  call: FramePlace | null;
  search: string;
  tab: string;
}

/** A track, as it is laid out. */
interface Lane {
  track: Track;
  element: HTMLElement;
  heading: HTMLElement;
  isOpen: boolean;
  top: number;
  height: number;
  boxes: Box[];
}

// The libraries in third_party.

interface FlameFrame {
  name: string;
  value: number;
  children: FlameFrame[];
}

interface FlameNode {
  data: FlameFrame;
  highlight?: boolean;
}

interface FlameChart {
  (selection: unknown): void;
  width(width: number): this;
  inverted(is: boolean): this;
  sort(is: boolean): this;
  minFrameSize(pixels: number): this;
  transitionDuration(milliseconds: number): this;
  selfValue(is: boolean): this;
  setColorMapper(mapper: (node: FlameNode) => string): this;
  setLabelHandler(handler: (node: FlameNode) => string): this;
  setDetailsHandler(handler: (text: string | null) => void): this;
  setSearchMatch(match: (node: FlameNode, term: string) => boolean): this;
  search(term: string): void;
  clear(): void;
  resetZoom(): void;
}

declare function flamegraph(): FlameChart;
declare const d3: typeof import("d3-scale") & typeof import("d3-selection") &
  typeof import("d3-zoom");
