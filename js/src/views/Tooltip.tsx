import { useMemo } from "preact/hooks";
import { placesOf } from "../plot/series.ts";
import { cellText, number, px, whole } from "../text.ts";
import { Picture } from "./pictures/Picture.tsx";
import { ItemMark } from "./symbols.tsx";
import { useView, type View } from "./view.ts";

const OFFSET = 14;

/** Details of the point under the pointer. It opens towards the middle of the widget. */
export function Tooltip({ root }: { root: HTMLElement }) {
  const view = useView();
  const { replies, overview } = view.store;
  const hover = view.hover.value;
  const lines = useMemo(() => replies.lines(() => namesOf(view)), [view, replies]);
  if (!hover) return null;
  const caption = lines.get(hover.item);
  if (!caption) return null;
  const column = caption.names[0] === hover.column ? hover.column : undefined;
  const frame = root.getBoundingClientRect();
  const [x, y] = [hover.x - frame.left, hover.y - frame.top];
  const style = {
    ...(x < frame.width / 2 ? { left: px(x + OFFSET) } : { right: px(frame.width - x + OFFSET) }),
    ...(y < frame.height / 2 ? { top: px(y + OFFSET) } : { bottom: px(frame.height - y + OFFSET) }),
  };
  return (
    <div class="ow-tooltip" role="tooltip" style={style}>
      {overview.pictures && <Picture item={hover.item} />}
      <div class="ow-spread">
        <b>{caption.name || caption.id}</b>
        <span class="ow-muted">#{whole(caption.rank)}</span>
        <ItemMark item={hover.item} worded />
      </div>
      {!caption.name && overview.time !== null && !view.store.readOnly && (
        <Time item={hover.item} />
      )}
      {column && (
        <div>
          {column}: {cellText(caption.values[0], view.store.digitsOf(column) + 1)}
        </div>
      )}
      <div class="ow-muted">{caption.reason}</div>
    </div>
  );
}

/** For an item that its id names. */
function Time({ item }: { item: number }) {
  const { replies, overview } = useView().store;
  const timeline = replies.timeline({});
  const time = timeline?.times[placesOf(timeline, overview.size)[item]];
  if (!timeline || time === undefined) return null;
  if (!timeline.isTime) return <div>{`${timeline.label} ${number(time, 15)}`}</div>;
  const written = new Date(time).toISOString().replace("T", " ");
  return <div>{written.replace(/( 00:00)?(:00)?\.000Z$|Z$/, "")}</div>;
}

function namesOf(view: View): string[] {
  const column = view.hover.value?.column;
  return column === undefined ? [] : [column];
}
