/** The screening and its settings; `outlier_widget/widget/requests/settings.py` answers. */

import type { Choice, Grid, Nothing } from "./common.ts";
import type { Fences } from "./plots.ts";

/** A threshold as the controls edit it. `k` is its multiplier, which the quantile range calls Q. */
export interface Rule {
  kind: string;
  tail: number | null;
  k: number | null;
  lower: number | null;
  upper: number | null;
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

export interface SettingRequests {
  overview: [Nothing, Overview];
  switches: [Nothing, { name: string; usable: boolean; note: string | null }[]];
  comparison: [Nothing, Comparison];
  statistics: [{ without: string }, Grid];
  overlap: [{ methods: string[]; every: boolean }, Uint32Array];
  pythonLine: [Nothing, string];
  /** Also gives the new fences of the columns in view, or null for one no longer screened. */
  configure: [{ changes: Changes; names: string[] }, Overview & { fences: (Fences | null)[] }];
}
