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

export type Stage = "Run chart" | "Biplot" | "Cells";

export interface Overview {
  /** Grows with every change of settings. */
  version: number;
  /** Grows when more than the threshold changed, so that columns and axes are out of date. */
  fit: number;
  /** Grows when items come to mean other rows, as when a sample is drawn again. */
  layout: number;
  noun: string;
  /** What to call a screened column: "column", or "statistic" for pictures. */
  columnNoun: string;
  /** Whether frozen limits judge this data, so that no setting can change. */
  frozen: boolean;
  /** The number of items held, which is below `total` for a sampled table. */
  size: number;
  total: number;
  flagged: number;
  strong: number;
  /** Oddest first. */
  flaggedItems: Uint32Array;
  /** The pattern of each of those, or -1. */
  flaggedPatterns: Int32Array;
  strongItems: Uint32Array;
  /** How many columns are screened, of any type. */
  screened: number;
  /** The numeric ones; `rule` is set where one has its own threshold. */
  columns: { name: string; outliers: number; digits: number; rule: Rule | null }[];
  /** The screened columns of categories. */
  categories: string[];
  /** The columns that `transform` has put on another scale. */
  transformed: string[];
  /** Whether the user set the fences, which then flag even what time expects. */
  ownFences: boolean;
  /** A column that is plainly a time axis, if none is in use. */
  timeCandidate: string | string[] | null;
  groups: number;
  time: string | null;
  /** The large plots that apply, of which the first comes up. */
  plots: Stage[];
  pictures: boolean;
  /** The columns that make the groups. */
  by: string[];
  axes: Choice[];
  /** Null if there are no fences. */
  rule: Rule | null;
  /** Each kind of threshold on offer, as it starts out. The default comes first. */
  rules: { label: string; rule: Rule }[];
  methods: (Choice & { chosen: boolean; count: number | null; skipped: string | null })[];
  flagRule: string;
  flagRules: Choice[];
  transform: string;
  transforms: Choice[];
  /** Whether columns can be switched on and off. */
  switchable: boolean;
  /** The columns whose cells take verdicts. */
  editable: string[];
  /** The ways to clean the data. */
  repairs: Choice[];
  codes: Code[];
  /** What a rescan took from the verdicts, in words. */
  rescanned: string | null;
  canUndoRescan: boolean;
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
  by?: string[];
  time?: string | string[] | null;
  rescan?: boolean;
}

export interface SettingRequests {
  overview: [Nothing, Overview];
  switches: [Nothing, { name: string; on: boolean; usable: boolean; note: string | null }[]];
  /** The columns that could make groups. */
  groupings: [Nothing, string[]];
  comparison: [Nothing, Comparison];
  statistics: [{ without: string }, Grid];
  overlap: [{ methods: string[]; every: boolean }, Uint32Array];
  pythonLine: [Nothing, string];
  /** Also gives the new fences of the columns in view, or null for one no longer screened. */
  configure: [{ changes: Changes; names: string[] }, Overview & { fences: (Fences | null)[] }];
}
