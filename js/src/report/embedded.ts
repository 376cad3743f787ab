/** What `outlier_widget/report/replies.py` puts in the page. */

import type { Axis, Card, PatternCard, Picture, Reply, Row, Ruling } from "../protocol.ts";

type Whole =
  | "overview"
  | "review"
  | "progress"
  | "groups"
  | "columns"
  | "fences"
  | "biplot"
  | "findings"
  | "fields"
  | "oddCells";

/** The named items come first. Those after them are anonymous, and exist only in the plots. */
export type Embedded = { [K in Whole]: Reply<K> } & {
  axes: Record<string, Axis>;
  timeline: Reply<"timeline">;
  episodes: Reply<"episodes">;
  ranks: Uint32Array;
  lines: Omit<Row, "values" | "sides" | "surprises">[];
  /** By item. */
  rulings: Record<number, Ruling[]>;
  /** A line of cells per named item; a side is stored plus one. */
  values: Float64Array;
  sides: Uint8Array;
  /** Out of 255. */
  surprises: Uint8Array;
  cards: Card[];
  /** By pattern number. */
  patterns: Record<number, PatternCard>;
  /** The column that each is best drawn against. */
  predictors: Record<string, string>;
  thumbnails: Picture[];
  largePictures: Picture[];
};
