/** The queue and its verdicts; `outlier_widget/widget/requests/review.py` answers. */

import type { Choice, Grid, ItemSet, Nothing } from "./common.ts";
import type { Evidence } from "./evidence.ts";

export type Verdict = "outlier" | "normal" | "unsure";
export type ExportFormat = "csv" | "xlsx" | "parquet" | "html";

/** The low three bits of an item's review state. */
export const State = {
  none: 0,
  outlier: 1,
  normal: 2,
  unsure: 3,
  disputed: 4,
  stale: 5,
  corrected: 6,
} as const;
export const STATE_BITS = 7;
/** The bit that is set where this reviewer has ruled on the item or corrected it. */
export const MINE = 128;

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

/** A cell that could be put right, or for a pattern a column of them. */
export interface Fix {
  column: string;
  /** Null if nothing is suggested, or if the members of a pattern each have their own value. */
  value: string | null;
  suggested: boolean;
  /** The column's common categories. */
  choices: string[];
}

export interface PatternCard {
  kind: string;
  description: string;
  /** As the description counts them: with the items on which another finding leads. */
  count: number;
  column: string | null;
  evidence: Evidence | null;
  fixes: Fix[];
  /** The oddest members' cells, and what the first fix would make of them. */
  examples: { item: number; value: string; expected: string | null }[];
  /** A column that sets the members apart, by which the data could be screened in groups. */
  split: string | null;
  canIgnore: boolean;
}

/** A line of a card's table. */
export interface Share {
  column: string;
  value: string;
  expected: string;
  share: number;
  side: number;
  /** Whether the cell has a finding. */
  odd: boolean;
}

export interface Card {
  id: string;
  name: string;
  rank: number;
  reason: string;
  /** That of the leading finding, if it is flagged. */
  kind: string | null;
  /** The cell that the card is about. */
  column: string | null;
  /** What its other findings say. */
  also: string[];
  context: string[];
  methods: string[];
  shares: Share[];
  evidence: Evidence | null;
  fixes: Fix[];
  pattern: PatternCard | null;
  typical: number[];
}

export interface ReviewState {
  version: number;
  /** The states that differ from those at version `since`, or from none if that is null. */
  since: number | null;
  items: Uint32Array;
  states: Uint8Array;
  upcoming: number[];
  /** The patterns and the flagged items in none, and how many of those are decided. */
  decisions: number;
  decided: number;
  /** The items reviewed though they are not flagged. */
  suggested: number;
  reviewed: number;
  outliers: number;
  normal: number;
  unsure: number;
  corrected: number;
  /** The items on which, or on whose cells, reviewers disagree. */
  disputes: Uint32Array;
  stale: number;
  /** The items that only other reviewers have ruled on. */
  othersOnly: number;
  canUndo: boolean;
  canRedo: boolean;
  learn: boolean;
  secondOpinion: boolean;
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

/** Null keeps what an item's earlier verdict said, and "" removes it. */
export interface Remarks {
  cause: string | null;
  note: string | null;
}

/** What has been typed or chosen for an item. A field that is left out was not touched. */
export interface Draft {
  cause?: string;
  note?: string;
  value?: string;
  /** Whether it was written for the item's whole pattern. */
  whole?: boolean;
}

/** What was ruled on. A pattern's verdict reaches all of its members, as the review decides. */
export type Scope = "item" | "pattern" | "selection";

/** The ways to change the verdicts on a set of items. Each is one step to undo. */
export interface Rulings {
  /** To `settle` is to replace the other reviewers' verdicts, where they are in dispute. */
  label: Remarks & {
    verdict: Verdict;
    column: string | null;
    scope: Scope;
    settle: boolean;
    /** Spares the items that a colleague has ruled on meanwhile. */
    onlyOpen: boolean;
  };
  /** A null value gives each item the value that is expected of it, and "" blanks the cell. */
  correct: Remarks & { column: string; value: string | null; scope: Scope; settle: boolean };
  annotate: Remarks;
  withdraw: { column: string | null };
}

/** A file to download, or else where the kernel has put what is too large or is a folder. */
export type Export = { name: string; bytes: Uint8Array<ArrayBuffer> } | { savedAt: string };

type Step = ReviewState & { touched: { item: number; alone: boolean } | null };
type RulingRequests = { [K in keyof Rulings]: [ItemSet & Rulings[K] & ReviewQuery, ReviewState] };

export interface ReviewRequests extends RulingRequests {
  cards: [{ items: number[] }, Card[]];
  /** The verdicts that stand on each item, oldest first. */
  rulings: [{ items: number[] }, Ruling[][]];
  review: [ReviewQuery, ReviewState];
  /** The drafts are kept for the next page, and the next kernel. Null forgets one. */
  keepDraft: [ItemSet & { draft: Draft | null }, null];
  drafts: [Nothing, { item: number; draft: Draft }[]];
  progress: [Nothing, Progress];
  preview: [{ how: string }, Grid];
  similar: [{ item: number }, Uint32Array];
  export: [{ format: ExportFormat }, Export];
  cleaned: [{ how: string }, Export];
  undo: [ReviewQuery, Step];
  redo: [ReviewQuery, Step];
  confirmStale: [ReviewQuery, ReviewState];
  learn: [ReviewQuery & { on: boolean }, ReviewState];
  secondOpinion: [ReviewQuery & { on: boolean }, ReviewState];
}
