/** The queue, the gallery and verdicts; `outlier_widget/widget/requests/review.py` answers. */

import type { Choice, Grid, ItemSet, Nothing } from "./common.ts";

export type Verdict = "outlier" | "normal" | "unsure";
export type Repair = "drop" | "blank" | "clip";
export type ExportFormat = "csv" | "xlsx" | "parquet" | "html";

/** The low three bits of an item's review state. */
export const State = { none: 0, outlier: 1, normal: 2, unsure: 3, disputed: 4, stale: 5 } as const;
export const STATE_BITS = 7;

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
  /** The right value, if this is a correction. */
  value: string | null;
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
  precision: { label: string; outliers: number; ruled: number }[];
  agreement: {
    first: string;
    second: string;
    shared: number;
    agreed: number;
    share: number;
    kappa: number;
  }[];
}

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

export interface ReviewRequests {
  order: [Nothing, Uint32Array];
  rows: [{ items: number[]; names: string[] }, Row[]];
  cards: [{ items: number[] }, Card[]];
  review: [ReviewQuery, ReviewState];
  progress: [Nothing, Progress];
  preview: [{ how: Repair }, Grid];
  similar: [{ item: number }, Uint32Array];
  export: [{ format: ExportFormat }, { name: string; bytes: Uint8Array<ArrayBuffer> }];
  selection: [Nothing, Uint32Array];
  select: [ItemSet, null];
  label: [ItemSet & Judgement & ReviewQuery, ReviewState];
  undo: [ReviewQuery, ReviewState & { touched: number | null }];
  redo: [ReviewQuery, ReviewState & { touched: number | null }];
  learn: [ReviewQuery & { on: boolean }, ReviewState];
}
