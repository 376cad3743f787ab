import { format } from "d3-format";
import type { Value, Verdict } from "./protocol.ts";

export const whole = format(",");
export const percent = format(".0%");

/**
 * A value to `digits` significant digits, but never with its whole part rounded. Only counts get
 * commas: a value reads as it does in the user's file and in a reason, and a year reads as one.
 */
export function number(value: number, digits = 5): string {
  if (Number.isNaN(value)) return "–";
  if (!Number.isFinite(value)) return value > 0 ? "∞" : "−∞";
  const size = Math.abs(value);
  if (size >= 1e16 || (size < 1e-4 && size > 0)) return format(`.${digits - 1}~e`)(value);
  return format(size >= 10 ** (digits - 1) ? ".0f" : `.${digits}~r`)(value);
}

/** Enough digits to tell apart values that lie `spread` from each other. */
export function numberWithin(value: number, spread: number): string {
  const needed = Math.ceil(Math.log10(Math.abs(value / spread))) + 2;
  return number(value, Number.isFinite(needed) ? Math.min(15, Math.max(3, needed)) : 4);
}

export const plural = (count: number, noun: string): string => (count === 1 ? noun : `${noun}s`);

export function counted(count: number, noun: string): string {
  return `${whole(count)} ${plural(count, noun)}`;
}

export function capitalised(text: string): string {
  return text.charAt(0).toUpperCase() + text.slice(1);
}

export const px = (length: number): string => `${length}px`;

export const VERDICT_WORDS: Record<Verdict, string> = {
  outlier: "True outlier",
  normal: "False alarm",
  unsure: "Unsure",
};

/** A number that came as text, with the minus sign of the others. */
export const signed = (text: string): string => text.replace(/^-(?=[\d.]+$)/, "−");

/** A cell of the user's table. */
export function cellText(value: Value | undefined, digits: number): string {
  return typeof value === "number" ? number(value, digits) : signed(value ?? "");
}

/** At most `most` letters. The middle gives way, since names tend to differ at their ends. */
export function elided(text: string, most: number): string {
  const letters = [...text];
  if (letters.length <= most) return text;
  const ending = Math.floor(most / 2);
  return `${letters.slice(0, most - ending - 1).join("")}…${letters.slice(-ending).join("")}`;
}

/** A correction, which the verdict file spells in its column's type. */
export function correctionText(value: string, numeric: boolean): string {
  return numeric ? value.replace(/^(-?\d+)\.0$/, "$1") : value;
}
