const NAMES = [
  "surface",
  "text",
  "muted",
  "line",
  "grid",
  "dot",
  "box",
  "flag",
  "select",
  "outlier",
  "normal",
  "unsure",
  "arrow",
] as const;

/** The style sheet's colours, for drawing on canvas. */
export type Palette = Record<(typeof NAMES)[number] | "font", string>;

export function readPalette(root: HTMLElement): Palette {
  const style = getComputedStyle(root);
  const colours = NAMES.map((name) => [name, style.getPropertyValue(`--ow-${name}`)]);
  return { ...Object.fromEntries(colours), font: style.fontFamily };
}

/** Every host sets a text colour to suit its theme, so light text means a dark page. */
export function isDark(host: HTMLElement): boolean {
  const probe = new OffscreenCanvas(1, 1).getContext("2d") as OffscreenCanvasRenderingContext2D;
  probe.fillStyle = getComputedStyle(host).color;
  probe.fillRect(0, 0, 1, 1);
  const [red, green, blue] = probe.getImageData(0, 0, 1, 1).data;
  return red + green + blue > 3 * 140;
}
