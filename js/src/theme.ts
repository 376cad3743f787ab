/** Reads light or dark from what is painted behind the widget. A host's variables may disagree. */

/** The mean of red, green and blue, out of 255, from which a colour counts as light. */
const LIGHT = 140;

export function takeTheme(root: HTMLElement, host: HTMLElement): void {
  const painted = blend(backgroundsBehind(host));
  const opaque = painted[3] === 255;
  // A transparent frame shows a page that cannot be read, but its text was chosen to suit it.
  const dark = opaque ? !isLight(painted) : isLight(blend([getComputedStyle(host).color]));
  root.dataset.theme = dark ? "dark" : "light";
  root.style.setProperty("--ow-painted", opaque ? `rgb(${painted.slice(0, 3).join(" ")})` : null);
}

/** From the page inwards, through shadow roots too. */
function backgroundsBehind(host: HTMLElement): string[] {
  const colours: string[] = [];
  for (let at: Element | undefined = host; at; ) {
    colours.unshift(getComputedStyle(at).backgroundColor);
    at = at.parentElement ?? (at.getRootNode() as Partial<ShadowRoot>).host;
  }
  return colours;
}

function blend(colours: string[]): Uint8ClampedArray {
  const probe = new OffscreenCanvas(1, 1).getContext("2d") as OffscreenCanvasRenderingContext2D;
  for (const colour of colours) {
    probe.fillStyle = colour;
    probe.fillRect(0, 0, 1, 1);
  }
  return probe.getImageData(0, 0, 1, 1).data;
}

function isLight([red, green, blue]: Uint8ClampedArray): boolean {
  return red + green + blue > 3 * LIGHT;
}
