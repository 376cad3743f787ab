/** The symbols that plots share. Each state has its own shape as well as its own colour. */
import { State } from "../protocol.ts";
import type { Palette } from "./palette.ts";
import type { Point } from "./shapes.ts";

export type Context = CanvasRenderingContext2D;

export function circle(ctx: Context, x: number, y: number, radius: number): void {
  ctx.moveTo(x + radius, y);
  ctx.arc(x, y, radius, 0, 2 * Math.PI);
}

export function diamond(ctx: Context, x: number, y: number, radius: number): void {
  ctx.moveTo(x, y - radius);
  ctx.lineTo(x + radius, y);
  ctx.lineTo(x, y + radius);
  ctx.lineTo(x - radius, y);
  ctx.closePath();
}

/** A triangle that points along `towards`, for a point that lies beyond the axis. */
export function pointer(ctx: Context, x: number, y: number, radius: number, towards: Point): void {
  const length = Math.hypot(towards.x, towards.y);
  const [dx, dy] = [(towards.x / length) * radius, (towards.y / length) * radius];
  ctx.moveTo(x + dx, y + dy);
  ctx.lineTo(x - 0.8 * dx - 0.85 * dy, y - 0.8 * dy + 0.85 * dx);
  ctx.lineTo(x - 0.8 * dx + 0.85 * dy, y - 0.8 * dy - 0.85 * dx);
  ctx.closePath();
}

export function segment(ctx: Context, x0: number, y0: number, x1: number, y1: number): void {
  ctx.moveTo(x0, y0);
  ctx.lineTo(x1, y1);
}

/** Centres a one-pixel line on a pixel. */
export const crisp = (position: number): number => Math.floor(position) + 0.5;

export interface Paint {
  fill?: string;
  stroke?: string;
  width?: number;
  alpha?: number;
  dash?: number[];
}

/** Paints the path that `trace` makes. */
export function paint(ctx: Context, style: Paint, trace: () => void): void {
  ctx.globalAlpha = style.alpha ?? 1;
  ctx.beginPath();
  trace();
  if (style.fill) {
    ctx.fillStyle = style.fill;
    ctx.fill();
  }
  if (style.stroke) {
    ctx.strokeStyle = style.stroke;
    ctx.lineWidth = style.width ?? 1;
    ctx.setLineDash(style.dash ?? []);
    ctx.stroke();
  }
  ctx.globalAlpha = 1;
}

export interface Lettering {
  colour?: string;
  align?: CanvasTextAlign;
  size?: number;
  /** Clears a margin round the letters, for text over marks. */
  halo?: boolean;
}

export function write(ctx: Context, palette: Palette, text: string, at: Point, style: Lettering) {
  ctx.font = `${style.size ?? 10}px ${palette.font}`;
  ctx.textAlign = style.align ?? "center";
  ctx.textBaseline = "middle";
  if (style.halo) {
    ctx.strokeStyle = palette.surface;
    ctx.lineWidth = 3;
    ctx.lineJoin = "round";
    ctx.setLineDash([]);
    ctx.strokeText(text, at.x, at.y);
  }
  ctx.fillStyle = style.colour ?? palette.muted;
  ctx.fillText(text, at.x, at.y);
}

export function currentRing(ctx: Context, palette: Palette, x: number, y: number, radius = 7) {
  paint(ctx, { stroke: palette.surface, width: 3.5 }, () => circle(ctx, x, y, radius));
  paint(ctx, { stroke: palette.text, width: 1.5 }, () => circle(ctx, x, y, radius));
}

export function verdictColour(palette: Palette, state: number): string {
  if (state === State.corrected) return palette.corrected;
  if (state === State.outlier) return palette.outlier;
  return state === State.normal ? palette.normal : palette.unsure;
}

/** A cross for a true outlier, a plus for one put right, a tick for a false alarm, else a square. */
export function verdictGlyph(ctx: Context, state: number, x: number, y: number): void {
  if (state === State.outlier) {
    segment(ctx, x - 3.5, y - 3.5, x + 3.5, y + 3.5);
    segment(ctx, x - 3.5, y + 3.5, x + 3.5, y - 3.5);
  } else if (state === State.corrected) {
    segment(ctx, x - 4, y, x + 4, y);
    segment(ctx, x, y - 4, x, y + 4);
  } else if (state === State.normal) {
    segment(ctx, x - 4, y, x - 1, y + 3);
    ctx.lineTo(x + 4, y - 3.5);
  } else ctx.rect(x - 3, y - 3, 6, 6);
}

export function widthOf(ctx: Context, palette: Palette, text: string, size = 10): number {
  ctx.font = `${size}px ${palette.font}`;
  return ctx.measureText(text).width;
}
