/** What the gallery gives each of its ways of showing items. */
export interface Listing {
  items: Uint32Array;
  /** The place of the current item in the list, or -1. */
  currentAt: number;
  resetKey: unknown;
  /** Null is oddest first. */
  sorting: Sorting | null;
  onSort(sorting: Sorting | null): void;
  onPick(index: number, event: MouseEvent): void;
}

export interface Sorting {
  name: string;
  descending: boolean;
}
