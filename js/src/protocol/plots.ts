/** What the plots and pictures ask for; `outlier_widget/widget/requests/plots.py` answers. */

import type { Nothing } from "./common.ts";

/** A root or a logarithm of the distance from `origin`. With a `knee`, it is linear below that. */
export interface Curve {
  kind: "log" | "sqrt";
  knee: number;
  origin: number;
}

/** A category, and the stretch of its axis over which its items are strewn. */
export interface Level {
  name: string;
  from: number;
  to: number;
}

/** Values are drawn on `scale` and less `centre`, so that 32 bits are enough. */
export interface Span {
  label: string;
  scale: Curve | null;
  centre: number;
  /** The range of the bulk, as drawn. */
  domain: [number, number];
  /** Whether the values are milliseconds since 1970. */
  isTime?: boolean;
  levels?: Level[];
}

export interface Axis extends Span {
  /** Per item. */
  values: Float32Array;
}

/** A column in a few levels: its commonest categories, or equal shares of its range. */
export interface Banding {
  /** The last `unlisted` stand for the other categories, and for empty cells. */
  names: string[];
  unlisted: number;
  counts: number[];
  ordered: boolean;
  /** Per item, a place in `names`. */
  codes: Uint8Array;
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

/** The items that have a time: series after series, each in order of time. */
export interface Timeline extends Span {
  items: Uint32Array;
  times: Float64Array;
  /** The n-th series lies from `starts[n]` to `starts[n + 1]`. */
  starts: Uint32Array;
  names: string[];
  /** The usual time from one reading to the next. */
  step: number;
  /** Whether readings follow each other, so that a line may join them. */
  joined: boolean;
}

/** Per item, the bounds within which time expects a reading, in the user's units less `centre`. */
export interface Band {
  centre: number;
  lower: Float32Array;
  upper: Float32Array;
}

/** A pattern that has a start and an end. `item` is one of its members. */
export interface Episode {
  pattern: number;
  from: number;
  to: number;
  item: number;
  columns: string[];
}

/** Corners are fractions of the picture's size, and may lie beyond it. */
export interface BoundingBox {
  /** Null for one that a report does not hold. */
  item: number | null;
  label: string;
  corners: [number, number, number, number];
}

export interface Picture {
  bytes: Uint8Array<ArrayBuffer>;
  mime: string;
  boxes: BoundingBox[];
}

export interface PlotRequests {
  groups: [Nothing, Groups];
  columns: [{ names: string[] }, Column[]];
  fences: [{ names: string[] }, Fences[]];
  biplot: [{ withoutFlagged: boolean }, Biplot];
  banding: [{ name: string }, Banding];
  axis: [{ name: string }, Axis];
  timeline: [Nothing, Timeline];
  bands: [{ names: string[] }, (Band | null)[]];
  episodes: [Nothing, Episode[]];
  quantiles: [{ name: string; steps: number[] }, number[]];
  /** A box is shown close up, or if `whole` by the picture that it is on. */
  pictures: [{ items: number[]; size: number; whole: boolean }, Picture[]];
}
