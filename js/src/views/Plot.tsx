import { batch } from "@preact/signals";
import { useEffect, useLayoutEffect, useRef, useState } from "preact/hooks";
import type { Context } from "../plot/marks.ts";
import { type Box, boundsOf, type Point, rectangle } from "../plot/shapes.ts";
import { type Combine, combine } from "../state/items.ts";
import { px } from "../text.ts";
import { useView } from "./view.ts";

const CLICK_DISTANCE = 4;
const DOUBLE_CLICK_MS = 600;

export interface Scene {
  width: number;
  height: number;
  label: string;
  draw(ctx: Context): void;
  /** A mask of the items inside an outline. */
  pick(outline: Point[]): Uint8Array;
  itemAt(point: Point): { item: number; column?: string } | null;
  /** Zooms to a box of pixels; `anchor` is where the gesture began. */
  zoom(box: Box, anchor: Point): void;
  /** Undoes the zoom, where forgetting it is not enough. */
  unzoom?(): void;
}

interface Drag {
  path: Point[];
  how: Combine;
  before: Uint8Array | null;
  moved: boolean;
  frame: number;
}

/** A canvas that can be brushed, clicked, hovered over and zoomed. */
export function Plot(scene: Scene) {
  const view = useView();
  const { selection } = view.store;
  const canvas = useRef<HTMLCanvasElement>(null);
  const drag = useRef<Drag | null>(null);
  const ratio = view.pixelRatio.value;
  const tool = view.tool.value;
  const { width, height } = scene;
  const beforeClicks = useRef<{ at: number; restore(): void } | null>(null);
  const outliner = useRef<(outline: Point[]) => void>(() => {});

  useLayoutEffect(() => {
    const ctx = canvas.current?.getContext("2d") as Context;
    ctx.setTransform(ratio, 0, 0, ratio, 0, 0);
    ctx.clearRect(0, 0, width, height);
    scene.draw(ctx);
  });
  useEffect(() => () => cancelAnimationFrame(drag.current?.frame ?? 0), []);

  const pointOf = (event: MouseEvent): Point => {
    const { left, top } = (canvas.current as HTMLElement).getBoundingClientRect();
    return { x: event.clientX - left, y: event.clientY - top };
  };
  const outlineOf = ({ path }: Drag) =>
    tool === "lasso" ? [...path] : rectangle(path[0], path[path.length - 1]);
  const brush = (going: Drag) =>
    selection.drag(combine(going.before, scene.pick(outlineOf(going)), going.how));

  function press(event: PointerEvent) {
    if (event.button !== 0) return;
    canvas.current?.setPointerCapture(event.pointerId);
    const adding = event.shiftKey || event.ctrlKey || event.metaKey;
    const how = event.altKey ? "subtract" : adding ? "add" : "replace";
    const before = selection.mask.peek();
    drag.current = { path: [pointOf(event)], how, before, moved: false, frame: 0 };
    view.hover.value = null;
  }

  function move(event: PointerEvent) {
    const point = pointOf(event);
    const going = drag.current;
    if (!going) {
      const hit = scene.itemAt(point);
      view.hover.value = hit && { ...hit, x: event.clientX, y: event.clientY };
      return;
    }
    const [start] = going.path;
    going.path.push(point);
    going.moved ||= Math.hypot(point.x - start.x, point.y - start.y) > CLICK_DISTANCE;
    if (!going.moved || going.frame) return;
    going.frame = requestAnimationFrame(() => {
      going.frame = 0;
      outliner.current(outlineOf(going));
      if (tool !== "zoom") brush(going);
    });
  }

  function release(event: PointerEvent) {
    const going = drag.current;
    if (!going) return;
    drag.current = null;
    cancelAnimationFrame(going.frame);
    outliner.current([]);
    if (!going.moved) click(going, event.timeStamp);
    else if (tool === "zoom") {
      scene.zoom(boundsOf(outlineOf(going)), going.path[0]);
      view.tool.value = "rectangle";
    } else {
      batch(() => {
        if (going.frame) brush(going);
        selection.commit();
      });
    }
  }

  function click({ path, how }: Drag, at: number) {
    if (!beforeClicks.current || at - beforeClicks.current.at > DOUBLE_CLICK_MS) {
      beforeClicks.current = { at, restore: view.store.bookmark() };
    }
    const hit = scene.itemAt(path[0]);
    if (hit) selection.choose([hit.item], how);
    else if (how === "replace" && tool !== "zoom") selection.clear();
  }

  /** Its two clicks have each been taken for a choice, which is now taken back. */
  function doubleClick() {
    batch(() => {
      beforeClicks.current?.restore();
      beforeClicks.current = null;
      view.zooms.value = {};
      scene.unzoom?.();
    });
  }

  function wheel(event: WheelEvent) {
    // A plain wheel must go on scrolling the notebook.
    if (!event.ctrlKey && !event.metaKey) return;
    event.preventDefault();
    const at = pointOf(event);
    const factor = 2 ** Math.max(-0.5, Math.min(0.5, event.deltaY / 200));
    const corner = (x: number, y: number) => ({
      x: at.x + (x - at.x) * factor,
      y: at.y + (y - at.y) * factor,
    });
    scene.zoom(boundsOf([corner(0, 0), corner(width, height)]), at);
  }

  return (
    <div class="ow-plot" data-tool={tool}>
      <canvas
        ref={canvas}
        role="img"
        aria-label={scene.label}
        width={Math.round(width * ratio)}
        height={Math.round(height * ratio)}
        style={{ width: px(width), height: px(height) }}
        onPointerDown={press}
        onPointerMove={move}
        onPointerUp={release}
        onPointerCancel={release}
        onPointerLeave={() => {
          view.hover.value = null;
        }}
        onWheel={wheel}
        onDblClick={doubleClick}
      />
      <Outline setter={outliner} />
    </div>
  );
}

/** A component of its own, so that a drag's outline does not draw the canvas again. */
function Outline({ setter }: { setter: { current: (outline: Point[]) => void } }) {
  const [outline, setOutline] = useState<Point[]>([]);
  setter.current = setOutline;
  if (!outline.length) return null;
  return (
    <svg class="ow-outline" aria-hidden="true">
      <polygon points={outline.map(({ x, y }) => `${x},${y}`).join(" ")} />
    </svg>
  );
}
