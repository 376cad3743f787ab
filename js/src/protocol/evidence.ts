/** What a card draws to show its finding; `outlier_widget/views/evidence.py` makes it. */

import type { Span } from "./plots.ts";

/** In the user's units; a category is its place among the levels. */
export interface Points {
  x: Float64Array;
  y: Float64Array;
}

/** The cell against the column that best predicts it. */
export interface Relation {
  kind: "relation";
  x: Span;
  y: Span;
  crowd: Points;
  /** The item, or some members of its pattern. */
  odd: Points;
  expected: { x: number; y: number } | null;
  /** Why some members are not drawn. */
  note: string;
}

/** The column's own histogram, where no other column says much about it. */
export interface Spread {
  kind: "spread";
  x: Span;
  counts: Uint32Array;
  odd: Float64Array;
  expected: number | null;
  note: string;
}

/** How often each category occurs, in all rows or in those that the caption names. */
export interface Levels {
  kind: "levels";
  caption: string;
  levels: { name: string; count: number; odd: boolean; expected: boolean }[];
}

/** The readings round an item or an episode, which the run chart's own replies hold. */
export interface Stretch {
  kind: "stretch";
  columns: string[];
  /** What some of the items should have read in the first column. */
  expected: { items: Uint32Array; values: Float64Array };
}

/** A group of copies, the one to keep first. */
export interface Copies {
  kind: "copies";
  items: Uint32Array;
}

/** Copies of a row, the one to keep first. Each line is a column's name and then their cells. */
export interface Rows {
  kind: "rows";
  ids: string[];
  lines: string[][];
  note: string;
}

/** The nearest pictures in the given class, and then in the suggested one. */
export interface Classes {
  kind: "classes";
  rows: { heading: string; items: Uint32Array }[];
}

/** A new kind gets a member here, a maker in `evidence.py` and a drawing in `views/evidence/`. */
export type Evidence = Relation | Spread | Levels | Stretch | Copies | Rows | Classes;
