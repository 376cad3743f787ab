/** What the plots and pictures ask for; `outlier_widget/widget/requests/plots.py` answers. */

import type { Nothing } from "./common.ts";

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

export interface Picture {
  bytes: Uint8Array<ArrayBuffer>;
  mime: string;
}

export interface PlotRequests {
  groups: [Nothing, Groups];
  columns: [{ names: string[] }, Column[]];
  fences: [{ names: string[] }, Fences[]];
  biplot: [{ withoutFlagged: boolean }, Biplot];
  axis: [{ name: string }, Axis];
  times: [Nothing, Axis];
  quantiles: [{ name: string; steps: number[] }, number[]];
  pictures: [{ items: number[]; size: number }, Picture[]];
}
