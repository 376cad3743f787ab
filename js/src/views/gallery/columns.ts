/** Where the table's columns lie, and which of them are in view. */
import type { Field } from "../../protocol.ts";

const LETTER = 7.2;
const [NARROWEST, WIDEST, PADDING] = [52, 220, 22];
/** Columns are fetched in pages, so that scrolling sideways seldom needs the kernel. */
const PAGE = 12;

export const widthFor = (letters: number) =>
  Math.round(Math.max(NARROWEST, Math.min(WIDEST, PADDING + LETTER * letters)));

/** Each column's left edge, and then the last one's right. */
export function edgesOf(columns: Field[]): number[] {
  const edges = [0];
  for (const { name, letters } of columns) {
    // A heading is set smaller than its cells.
    edges.push(edges[edges.length - 1] + widthFor(Math.max(letters, 0.9 * name.length + 1)));
  }
  return edges;
}

/** The first column, and the one after the last, of the pages that a stretch of pixels touches. */
export function pagesIn(edges: number[], left: number, right: number): [number, number] {
  const pageAt = (x: number) =>
    Math.floor(
      Math.max(
        0,
        edges.findLastIndex((e) => e <= x),
      ) / PAGE,
    );
  return [pageAt(left) * PAGE, Math.min(edges.length - 1, (pageAt(right) + 1) * PAGE)];
}
