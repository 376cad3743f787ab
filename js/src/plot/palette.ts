const NAMES = [
  "surface",
  "text",
  "muted",
  "line",
  "grid",
  "dot",
  "box",
  "flag",
  "flag-text",
  "strong",
  "pattern",
  "band",
  "select",
  "outlier",
  "corrected",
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
