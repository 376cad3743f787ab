/** Pieces that the requests of several areas share. */

export interface Choice {
  name: string;
  label: string;
}

/** A table to show as it is. */
export interface Grid {
  columns: string[];
  lines: (string | number | null)[][];
}

/** Items travel to the kernel as a list when few and as a bitset when many. */
export type ItemSet = { layout: number } & ({ items: number[] } | { bits: Uint8Array });

export type Nothing = Record<string, never>;

/** Colab drops a message from the browser of 1 MB, and base64 may add a third to a buffer. */
export const MOST_BYTES_SENT = 500_000;
export const LONGEST_TEXT = 20_000;
