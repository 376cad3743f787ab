/** Sets of items, as a mask with a byte an item or as a list. */
import type { OddCells } from "../protocol.ts";

export const NO_ITEMS: Uint32Array = new Uint32Array(0);

export function maskOf(items: ArrayLike<number>, size: number): Uint8Array {
  const mask = new Uint8Array(size);
  for (let i = 0; i < items.length; i++) mask[items[i]] = 1;
  return mask;
}

/** The list is a view of `items`, which needs one place more than the mask. */
export function itemsOf(mask: Uint8Array, items = new Uint32Array(mask.length + 1)): Uint32Array {
  let count = 0;
  // No branch, since a brush picks items in no pattern that the processor could predict.
  for (let i = 0; i < mask.length; i++) {
    items[count] = i;
    count += mask[i];
  }
  return items.subarray(0, count);
}

export function sameItems(one: Uint32Array, other: Uint32Array): boolean {
  return one.length === other.length && one.every((item, at) => item === other[at]);
}

export type Combine = "replace" | "add" | "subtract";

/** Combines in place into `picked`, and returns it. */
export function combine(base: Uint8Array | null, picked: Uint8Array, how: Combine): Uint8Array {
  if (how === "replace") return picked;
  if (!base) return how === "add" ? picked : picked.fill(0);
  if (how === "add") for (let i = 0; i < picked.length; i++) picked[i] |= base[i];
  else for (let i = 0; i < picked.length; i++) picked[i] = base[i] & ~picked[i];
  return picked;
}

/** Up to `most` masked items: those among `first` in its order, then the rest in that of `order`. */
export function ranked(
  mask: Uint8Array,
  first: Uint32Array,
  order?: Uint32Array,
  most = mask.length,
): Uint32Array {
  const left = mask.slice();
  const items = new Uint32Array(most);
  let count = 0;
  for (const list of [first, order]) {
    const length = list?.length ?? mask.length;
    for (let i = 0; i < length && count < most; i++) {
      const item = list ? list[i] : i;
      items[count] = item;
      count += left[item];
      left[item] = 0;
    }
  }
  return items.subarray(0, count);
}

/** The columns that have a finding, each with its place in their order. */
export function placesOfOdd(cells: OddCells | undefined): Map<string, number> {
  const odd = cells?.names.filter((_, at) => cells.starts[at + 1] > cells.starts[at]);
  return new Map(odd?.map((name, place) => [name, place]));
}

/** The items whose cell in a column has a finding. */
export function oddIn(cells: OddCells | undefined, name: string): Uint32Array {
  const place = cells?.names.indexOf(name) ?? -1;
  if (!cells || place < 0) return NO_ITEMS;
  return cells.items.subarray(cells.starts[place], cells.starts[place + 1]);
}
