/** The lists of items and findings; `outlier_widget/widget/requests/gallery.py` answers. */

import type { ItemSet, Nothing } from "./common.ts";

/** One of the user's columns, screened or not. */
export interface Field {
  name: string;
  numeric: boolean;
  editable: boolean;
  /** The length of its longer values. */
  letters: number;
}

export interface Fields {
  /** Those with most findings come first. */
  columns: Field[];
  idLetters: number;
}

/** Whole numbers, dates and categories come as text. */
export type Value = number | string | null;

export interface Row {
  id: string;
  /** What the row's own text calls it, where no id does. */
  name: string;
  rank: number;
  reason: string;
  /** One per requested column, as are the next two. */
  values: Value[];
  /** -1 below its fence, 1 above, 0 between. */
  sides: number[];
  /** From 0 for an ordinary cell to 1. */
  surprises: number[];
  /** The columns in which it has a finding. */
  blamed: string[];
}

/** A line of the Findings list: a pattern, a heap of like patterns, or one kind's lone items. */
export interface Entry {
  title: string;
  /** Its columns, where no sentence describes it. */
  where: string;
  sentence: string;
  pattern: boolean;
  /** Those that this decides, oddest first. */
  items: Uint32Array;
  /** The pattern's members on which another finding leads. */
  others: Uint32Array;
}

/** The findings on cells: those of the n-th column lie from `starts[n]` to `starts[n + 1]`. */
export interface OddCells {
  /** Those that take most decisions come first. */
  names: string[];
  starts: Uint32Array;
  items: Uint32Array;
  /** For each column, how many of them its count of outliers leaves out. */
  inside: number[];
}

export interface GalleryRequests {
  findings: [Nothing, Entry[]];
  fields: [Nothing, Fields];
  rows: [{ items: number[]; names: string[] }, Row[]];
  oddCells: [Nothing, OddCells];
  /** For each column, the share of empty cells in equal stretches of rows, out of 255. */
  gaps: [{ names: string[] }, Uint8Array[]];
  /** All items, oddest first. */
  order: [Nothing, Uint32Array];
  sorted: [{ name: string; descending: boolean }, Uint32Array];
  search: [{ text: string }, Uint32Array];
  selection: [Nothing, Uint32Array];
  select: [ItemSet, null];
}
