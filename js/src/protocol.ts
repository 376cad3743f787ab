/**
 * Everything the views ask of the kernel; `outlier_widget/widget/session.py` is the other end.
 * An item is an index into the per-item arrays. Row numbers and ids are only ever shown.
 */

export type Verdict = "outlier" | "normal" | "unsure";
export type Repair = "drop" | "blank" | "clip";
export type ExportFormat = "csv" | "xlsx" | "parquet" | "html";

/** The low three bits of an item's review state. */
export const State = { none: 0, outlier: 1, normal: 2, unsure: 3, disputed: 4, stale: 5 } as const;
export const STATE_BITS = 7;

/** A threshold as the controls edit it. `k` is its multiplier, which the quantile range calls Q. */
export interface Rule {
  kind: string;
  tail: number | null;
  k: number | null;
  lower: number | null;
  upper: number | null;
}

export interface Choice {
  name: string;
  label: string;
}

export interface Code {
  column: string;
  value: number;
  count: number;
  applied: boolean;
}

export interface Overview {
  /** Grows with every change of settings. */
  version: number;
  /** Grows when more than the threshold changed, so that columns and axes are out of date. */
  fit: number;
  /** Grows when items come to mean other rows, as when a sample is drawn again. */
  layout: number;
  kind: "table" | "images";
  noun: string;
  /** Whether frozen limits judge this data, so that no setting can change. */
  frozen: boolean;
  /** The number of items held, which is below `total` for a sampled table. */
  size: number;
  total: number;
  flagged: number;
  strong: number;
  /** Oddest first. */
  flaggedItems: Uint32Array;
  strongItems: Uint32Array;
  /** The screened columns; `rule` is set where one has its own threshold. */
  columns: { name: string; outliers: number; digits: number; rule: Rule | null }[];
  groups: number;
  time: string | null;
  pictures: boolean;
  /** Whether images are screened within their classes; null if there are no classes. */
  byClass: boolean | null;
  axes: Choice[];
  /** Null for images that have no fences. */
  rule: Rule | null;
  methods: (Choice & { chosen: boolean; count: number | null; skipped: string | null })[];
  flagRule: string;
  flagRules: Choice[];
  transform: string;
  transforms: Choice[];
  codes: Code[];
  /** How many confirmed outliers a rescan left out of the fits. */
  excluded: number;
  notes: string[];
  sampling: string | null;
}

/** Per-item values less `centre`, so that 32 bits are enough to draw them. */
export interface Axis {
  label: string;
  values: Float32Array;
  centre: number;
  /** The range of the bulk, also less `centre`. */
  domain: [number, number];
  /** Whether the values are milliseconds since 1970. */
  isTime: boolean;
}

/** Its domain takes in the fences. The box plot's numbers have one entry per group. */
export interface Column extends Axis {
  bulk: [number, number];
  q1: Float64Array;
  median: Float64Array;
  q3: Float64Array;
  lowWhisker: Float64Array;
  highWhisker: Float64Array;
}

export interface Fences {
  lower: Float64Array;
  upper: Float64Array;
  counts: Uint32Array;
}

export interface Biplot {
  x: Axis;
  y: Axis;
  loadings: { name: string; x: number; y: number }[];
}

export interface Groups {
  labels: string[];
  /** Per item. */
  codes: Int32Array;
}

export interface Row {
  id: string;
  rank: number;
  reason: string;
  /** One per requested column, as are the sides: -1 below its fence, 1 above, 0 between. */
  values: number[];
  sides: number[];
  cellVerdicts: { column: string; verdict: Verdict }[];
}

export interface Ruling {
  verdict: Verdict;
  cause: string | null;
  note: string | null;
  reviewer: string;
  time: string;
  column: string | null;
  stale: boolean;
  mine: boolean;
}

export interface Card {
  id: string;
  rank: number;
  reason: string;
  context: string[];
  methods: string[];
  shares: { column: string; value: number; expected: number; share: number; side: number }[];
  verdicts: Ruling[];
  /** Corners are fractions of the picture's size. */
  boxes: { item: number; label: string; corners: [number, number, number, number] }[];
  typical: number[];
}

export interface Picture {
  bytes: Uint8Array<ArrayBuffer>;
  mime: string;
}

export interface ReviewState {
  version: number;
  /** The states that differ from those at version `since`, or from none if that is null. */
  since: number | null;
  items: Uint32Array;
  states: Uint8Array;
  upcoming: number[];
  reviewed: number;
  outliers: number;
  normal: number;
  unsure: number;
  disputed: number;
  stale: number;
  canUndo: boolean;
  canRedo: boolean;
  learn: boolean;
  path: string;
  causes: Choice[];
  notes: string[];
}

export interface Progress {
  /** Points on the curve of true outliers found against items reviewed. */
  reviewed: Uint32Array;
  found: Uint32Array;
  precision: { label: string; outliers: number; digits: number; ruled: number }[];
  agreement: { first: string; second: string; shared: number; share: number; kappa: number }[];
}

/** A table to show as it is. */
export interface Grid {
  columns: string[];
  lines: (string | number | null)[][];
}

export interface Comparison {
  methods: (Choice & { count: number })[];
  /** How many items each pair of methods both flag. */
  overlaps: number[][];
  union: number;
  intersection: number;
  /** The sets of outliers whose removal is described. */
  sets: Choice[];
  variance: Grid;
  skipped: string[];
}

/** Settings to change; those left out stay. */
export interface Changes {
  rule?: Rule | null;
  ownRules?: Record<string, Rule | null>;
  columns?: Record<string, boolean>;
  methods?: string[];
  flagRule?: string;
  transform?: string;
  codes?: Code[];
  byClass?: boolean;
  rescan?: boolean;
}

/** Items travel to the kernel as a list when few and as a bitset when many. */
export type ItemSet = { layout: number } & ({ items: number[] } | { bits: Uint8Array });
export interface ReviewQuery {
  since: number | null;
  ahead: number;
}
export interface Judgement {
  verdict: Verdict;
  cause: string | null;
  note: string | null;
  column: string | null;
  /** Whether to replace every reviewer's verdict, which ends a dispute. */
  settle: boolean;
}
type Nothing = Record<string, never>;

/** Each kind of request, with its parameters and its reply. */
export interface Requests {
  overview: [Nothing, Overview];
  order: [Nothing, Uint32Array];
  groups: [Nothing, Groups];
  columns: [{ names: string[] }, Column[]];
  fences: [{ names: string[] }, Fences[]];
  biplot: [{ withoutFlagged: boolean }, Biplot];
  axis: [{ name: string }, Axis];
  times: [Nothing, Axis];
  rows: [{ items: number[]; names: string[] }, Row[]];
  cards: [{ items: number[] }, Card[]];
  pictures: [{ items: number[]; size: number }, Picture[]];
  quantiles: [{ name: string; steps: number[] }, number[]];
  switches: [Nothing, { name: string; usable: boolean; note: string | null }[]];
  comparison: [Nothing, Comparison];
  statistics: [{ without: string }, Grid];
  overlap: [{ methods: string[]; every: boolean }, Uint32Array];
  review: [ReviewQuery, ReviewState];
  progress: [Nothing, Progress];
  preview: [{ how: Repair }, Grid];
  similar: [{ item: number }, Uint32Array];
  pythonLine: [Nothing, string];
  export: [{ format: ExportFormat }, { name: string; bytes: Uint8Array<ArrayBuffer> }];
  selection: [Nothing, Uint32Array];
  select: [ItemSet, null];
  /** Also gives the new fences of the columns in view, or null for one no longer screened. */
  configure: [{ changes: Changes; names: string[] }, Overview & { fences: (Fences | null)[] }];
  label: [ItemSet & Judgement & ReviewQuery, ReviewState];
  undo: [ReviewQuery, ReviewState & { touched: number | null }];
  redo: [ReviewQuery, ReviewState & { touched: number | null }];
  learn: [ReviewQuery & { on: boolean }, ReviewState];
}

export type Kind = keyof Requests;
export type Params<K extends Kind> = Requests[K][0];
export type Reply<K extends Kind> = Requests[K][1];

/** What the kernel says unasked: a part changed, slow work has begun, or it is gone. */
export type Notice = "screening" | "review" | "selection" | "working" | "closed" | "lost";

/** The one door to the kernel. The offline report stands in for it with embedded data. */
export interface Kernel {
  request<K extends Kind>(kind: K, params: Params<K>): Promise<Reply<K>>;
  /** Returns the function that stops listening. */
  listen(listener: (notice: Notice) => void): () => void;
}
