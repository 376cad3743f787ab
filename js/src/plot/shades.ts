/** Too many items to draw one by one, as shades of density. */
import { largest } from "./cells.ts";
import type { Context } from "./marks.ts";

const SHADES = 256;

export interface Size {
  width: number;
  height: number;
}

/** A canvas of its own for a layer that changes less often than the plot is drawn. */
export function layer(
  size: Size,
  ratio: number,
  draw: (ctx: Context) => void,
  canvas = document.createElement("canvas"),
) {
  const [width, height] = [size.width, size.height].map((side) =>
    Math.max(1, Math.round(side * ratio)),
  );
  // To set a size is to ask for new memory, even if it is the same size.
  if (canvas.width !== width || canvas.height !== height) Object.assign(canvas, { width, height });
  const ctx = canvas.getContext("2d") as Context;
  ctx.reset();
  ctx.scale(ratio, ratio);
  draw(ctx);
  return canvas;
}

/** Dots two pixels wide or diamonds three, more opaque where more items share them. */
export function shade(
  ctx: Context,
  size: Size,
  counts: Uint32Array,
  colour: string,
  faintest: number,
  shape: "dot" | "diamond" = "dot",
) {
  const { width, height } = size;
  const top = Math.log(Math.min(SHADES, 4 * largest(counts)));
  const opacity = Uint8ClampedArray.from({ length: SHADES }, (_, count) =>
    count ? 255 * (faintest + ((1 - faintest) * Math.log(count)) / top) : 0,
  );
  const image = new ImageData(width, height);
  const { data } = image;
  const isDot = shape === "dot";
  for (let cell = counts.length - width - 2; cell >= width; cell--) {
    const rest = isDot ? counts[cell + width + 1] : counts[cell - 1] + counts[cell - width];
    const count = counts[cell] + counts[cell + 1] + counts[cell + width] + rest;
    if (count) data[4 * cell + 3] = opacity[count < SHADES ? count : SHADES - 1];
  }
  const tinted = layer(size, 1, (tint) => {
    tint.putImageData(image, 0, 0);
    tint.globalCompositeOperation = "source-in";
    tint.fillStyle = colour;
    tint.fillRect(0, 0, width, height);
  });
  ctx.drawImage(tinted, isDot ? 0.5 : 0, isDot ? 0.5 : 0, width, height);
}
