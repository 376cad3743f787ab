/** Scales that are not linear; `outlier_widget/views/axes.py` has applied them to the values. */
import { format } from "d3-format";
import type { Curve } from "../protocol.ts";

/** A log scale has at most this many powers of ten on each side to choose its ticks from. */
const MOST_DECADES = 40;

export function forward(scale: Curve | null, value: number): number {
  if (!scale) return value;
  const from = value - scale.origin;
  if (scale.kind === "sqrt") return Math.sign(from) * Math.sqrt(Math.abs(from));
  return scale.knee ? Math.asinh(from / scale.knee) : Math.log(Math.max(0, from));
}

export function back(scale: Curve | null, drawn: number): number {
  if (!scale) return drawn;
  if (scale.kind === "sqrt") return scale.origin + drawn * Math.abs(drawn);
  return scale.origin + (scale.knee ? scale.knee * Math.sinh(drawn) : Math.exp(drawn));
}

/** Round values from `low` to `high`, in lists that a crowded axis takes one after another. */
export function roundValues(scale: Curve, low: number, high: number, every: number): number[][] {
  const { origin } = scale;
  const top = Math.floor(Math.log10(Math.max(Math.abs(low - origin), Math.abs(high - origin))));
  const powers = Array.from({ length: MOST_DECADES }, (_, below) => top - below);
  const around = (digit: number, chosen: number[]) =>
    chosen.flatMap((power) => [1, -1].map((sign) => origin + sign * Number(`${digit}e${power}`)));
  const spaced = powers.filter((_, below) => below % every === 0);
  const finer = every === 1 ? [around(5, powers), around(2, powers)] : [];
  return [[origin], around(1, spaced), ...finer].map((values) =>
    values.filter((value) => value >= low && value <= high),
  );
}

/** A round number in few letters. */
export function brief(value: number): string {
  const size = Math.abs(value);
  if (size >= 1e15 || (size > 0 && size < 1e-3)) return format(".10~e")(value);
  return format(size >= 1e3 && value % 1e3 === 0 ? ".10~s" : ".12~r")(value);
}
