import { numberWithin, px, whole } from "../text.ts";
import { Picture } from "./Picture.tsx";
import { ItemMark } from "./symbols.tsx";
import { useView } from "./view.ts";

const OFFSET = 14;

/** Details of the point under the pointer. It opens towards the middle of the widget. */
export function Tooltip({ root }: { root: HTMLElement }) {
  const view = useView();
  const { replies, overview } = view.store;
  const hover = view.hover.value;
  if (!hover) return null;
  const caption = replies.captions.get(hover.item);
  if (!caption) return null;
  const column = hover.column === undefined ? undefined : replies.columns.get(hover.column);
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
        <b>{caption.id}</b>
        <span class="ow-muted">#{whole(caption.rank)}</span>
        <ItemMark item={hover.item} worded />
      </div>
      {column && (
        <div>
          {column.label}:{" "}
          {numberWithin(
            column.values[hover.item] + column.centre,
            (column.domain[1] - column.domain[0]) / 100,
          )}
        </div>
      )}
      <div class="ow-muted">{caption.reason}</div>
    </div>
  );
}
