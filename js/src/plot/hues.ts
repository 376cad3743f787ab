/** The colours of a column's levels. None is the selection's blue or a flag's orange. */
import type { Axis, Banding } from "../protocol.ts";

/** Legible on either theme. There are as many as `outlier_widget/views/levels.py` lists. */
const KINDS = [
  "#0f9d8f",
  "#b45bcf",
  "#c9a400",
  "#e0568a",
  "#4fb3e8",
  "#6b9a1e",
  "#9a6a4c",
  "#6a63d8",
  "#8fd18a",
  "#d9a3c8",
];
const RAMP = ["#7548c0", "#3f74b8", "#1f9a9a", "#4dbb6a", "#c2c21d"];
/** The share of its stretch over which a level's items are strewn. */
const STREWN = 0.7;

/** One for each level; those that stand for the rest get `grey`. */
export function huesOf({ names, unlisted, ordered }: Banding, grey: string): string[] {
  const listed = names.length - unlisted;
  const step = (RAMP.length - 1) / Math.max(1, listed - 1);
  return names.map((_, place) => {
    if (place >= listed) return grey;
    return ordered ? RAMP[Math.round(place * step)] : KINDS[place];
  });
}

/** A column of categories as an axis. Two axes need different seeds. */
export function strewn(label: string, { names, codes }: Banding, seed: number): Axis {
  const values = new Float32Array(codes.length);
  let state = seed + 1;
  for (let item = 0; item < codes.length; item++) {
    // Marsaglia's xorshift: the same item lands on the same spot in every drawing.
    state ^= state << 13;
    state ^= state >>> 17;
    state ^= state << 5;
    values[item] = codes[item] + 0.5 + (STREWN * state) / 2 ** 32;
  }
  const levels = names.map((name, place) => ({ name, from: place, to: place + 1 }));
  return { label, values, levels, scale: null, centre: 0, domain: [0, names.length] };
}
