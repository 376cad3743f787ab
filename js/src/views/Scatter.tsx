import { useMemo, useRef } from "preact/hooks";
import { drawAcross, drawDown, drawTitles, roomFor } from "../plot/axes.ts";
import { placeInPlane } from "../plot/cells.ts";
import { countsOf, drawCrowd, drawGutters, type Hue, type Plane, tallyOf } from "../plot/layers.ts";
import { drawLoadings } from "../plot/loadings.ts";
import { paint } from "../plot/marks.ts";
import { GUTTER, Ruler } from "../plot/ruler.ts";
import type { Axis, Biplot } from "../protocol.ts";
import { Points, useLayer } from "./Points.tsx";
import { useView, zoomKey } from "./view.ts";

const MARGIN = { top: 2, right: 10, bottom: 31, left: 18 };

interface Props {
  x: Axis;
  y: Axis;
  width: number;
  height: number;
  arrows?: Biplot;
  hue?: Hue;
  /** The column whose value the hover details show. */
  column?: string;
}

/** All items against two axes. */
export function Scatter({ x, y, width, height, arrows, hue, column }: Props) {
  const view = useView();
  const palette = view.palette.value;
  const flagged = view.store.screened.flaggedByLook.value;
  const [xKey, yKey] = [zoomKey("x", x), zoomKey("y", y)];
  const { [xKey]: xZoom, [yKey]: yZoom } = view.zooms.value;

  const plane = useMemo((): Plane => {
    const down = new Ruler(y, height - MARGIN.bottom, MARGIN.top, yZoom);
    const across = new Ruler(x, MARGIN.left + roomFor(down), width - MARGIN.right, xZoom);
    const cells = placeInPlane(across, down, width, height);
    return { x: across, y: down, width, height, cells, across: (item) => x.values[item] };
  }, [x, y, width, height, xZoom, yZoom]);
  const crowd = useMemo(() => tallyOf(plane), [plane]);
  const ground = useLayer(
    plane,
    (ctx) => {
      const [left, right] = [plane.x.start - GUTTER, plane.x.end + GUTTER];
      const [top, bottom] = [plane.y.end - GUTTER, plane.y.start + GUTTER];
      drawAcross(ctx, palette, plane.x, [top, bottom]);
      drawDown(ctx, palette, plane.y, [left, right]);
      drawTitles(ctx, palette, plane.x, plane.y);
      drawGutters(ctx, plane, crowd, palette);
      paint(ctx, { stroke: palette.line }, () => {
        ctx.roundRect(left + 0.5, top + 0.5, right - left - 1, bottom - top - 1, 3);
      });
    },
    [],
  );
  const crowdLayer = useLayer(plane, (ctx) => drawCrowd(ctx, plane, crowd, palette, hue), [hue]);
  // The names stay where they are while a slider moves.
  const writeNames = useRef<ReturnType<typeof drawLoadings> | null>(null);
  const arrowLayer = useLayer(
    plane,
    (ctx) => {
      writeNames.current = null;
      if (!arrows) return;
      const odd = countsOf(plane, flagged.strong);
      writeNames.current = drawLoadings(ctx, plane, arrows, { crowd: crowd.counts, odd }, palette);
    },
    [arrows],
  );

  return (
    <Points
      label={`${y.label} against ${x.label}`}
      {...{ plane, ground, crowdLayer, flagged, hue, column }}
      over={(ctx, ring) => {
        ctx.drawImage(arrowLayer, 0, 0, width, height);
        writeNames.current?.(ctx, ring);
      }}
      zoom={(box) =>
        view.zoom({
          [xKey]: plane.x.between(box.left, box.right),
          [yKey]: plane.y.between(box.top, box.bottom),
        })
      }
    />
  );
}
