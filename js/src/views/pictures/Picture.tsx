import { useState } from "preact/hooks";
import type { BoundingBox } from "../../protocol.ts";
import type { ShownPicture } from "../../state/replies.ts";
import { Shortened } from "../controls.tsx";
import { useStore } from "../view.ts";

/** Below this many pixels a picture is enlarged as squares rather than blurred. */
const TINY = 96;
/** In sizes of the picture: how far beyond it the view goes for a box, and the room left round that. */
const FARTHEST = 0.75;
const ROOM = 0.04;
/** Of more boxes than this, only the current and the flagged ones are named. */
const MOST_NAMED = 8;

export type Size = [number, number];

/** An item's thumbnail, as large as its parent allows. */
export function Picture({ item }: { item: number }) {
  const picture = useStore().replies.thumbnails.get(item);
  return <Framed picture={picture && { ...picture, boxes: [] }} item={item} />;
}

/** The part of the plane to show, in fractions of the picture: all of it, and its boxes. */
function extentOf(boxes: BoundingBox[]) {
  const beyond = (side: number) => {
    const past = boxes.map(({ corners }) => (side < 2 ? -corners[side] : corners[side] - 1));
    const most = past.reduce((a, b) => Math.max(a, b), 0);
    return most > 0 ? Math.min(FARTHEST, most) + ROOM : 0;
  };
  const [left, top, right, bottom] = [0, 1, 2, 3].map(beyond);
  return { left, top, width: 1 + left + right, height: 1 + top + bottom };
}

interface FramedProps {
  picture: ShownPicture | undefined;
  /** If it is one of the boxes, that one is marked. */
  item: number;
  /** In pixels, where it is not to fit its parent. */
  size?: Size;
  onSize?(size: Size): void;
}

/** A picture with its boxes, even those that lie beyond its edges. */
export function Framed({ picture, item, size, onSize }: FramedProps) {
  const { queue, flags } = useStore();
  const [natural, setNatural] = useState<Size>([1, 1]);
  if (!picture) return <div class="ow-picture" />;
  const { url, boxes } = picture;
  const extent = extentOf(boxes);
  const placed = ([x0, y0, x1, y1]: number[]) => {
    const share = (part: number, of: number) => `${100 * Math.max(0, Math.min(1, part / of))}%`;
    const [across, down] = [extent.width, extent.height];
    return {
      left: share(x0 + extent.left, across),
      top: share(y0 + extent.top, down),
      right: share(across - x1 - extent.left, across),
      bottom: share(down - y1 - extent.top, down),
    };
  };
  const { left, top } = placed([0, 0, 1, 1]);
  const oneIsCurrent = boxes.some((box) => box.item === item);
  const lookOf = (box: BoundingBox) => {
    if (box.item === item) return "current";
    if (oneIsCurrent) return "other";
    return box.item !== null && flags.value[box.item] ? "flagged" : "plain";
  };
  return (
    <div
      class="ow-picture"
      style={
        size && { width: `${size[0] * extent.width}px`, height: `${size[1] * extent.height}px` }
      }
    >
      <div
        class="ow-frame"
        style={{ "--ratio": String((natural[0] * extent.width) / (natural[1] * extent.height)) }}
      >
        <img
          src={url}
          alt=""
          draggable={false}
          data-tiny={Math.max(...natural) < TINY}
          style={{ left, top, width: `${100 / extent.width}%`, height: `${100 / extent.height}%` }}
          onLoad={({ currentTarget: { naturalWidth, naturalHeight } }) => {
            setNatural([naturalWidth, naturalHeight]);
            onSize?.([naturalWidth, naturalHeight]);
          }}
        />
        {boxes.map((box, place) => {
          const [look, target, label] = [lookOf(box), box.item, box.label || "box"];
          const named = boxes.length <= MOST_NAMED || look === "current" || look === "flagged";
          const goTo = (event: Event) => {
            event.stopPropagation();
            if (target !== null) queue.goTo(target);
          };
          return (
            <div
              key={place}
              class="ow-bounding-box"
              data-look={look}
              data-high={box.corners[1] + extent.top < 0.1}
              data-right={box.corners[0] + extent.left > 0.75 * extent.width}
              style={placed(box.corners)}
            >
              {named && (
                <button
                  type="button"
                  title={`Go to the box ${label}`}
                  disabled={target === null}
                  onClick={goTo}
                >
                  {label}
                </button>
              )}
            </div>
          );
        })}
      </div>
    </div>
  );
}

/** A path without its folders or its extension; a box keeps its number. */
export function FileName({ id = "" }: { id?: string }) {
  return <Shortened text={id.replace(/^.*\//, "").replace(/\.[a-z]{3,4}(?=(#\d+)?$)/i, "")} />;
}
