import { FileName, Picture } from "../pictures/Picture.tsx";
import { Scroller } from "../Scroller.tsx";
import { ItemMark } from "../symbols.tsx";
import { useSize, useView } from "../view.ts";
import type { Listing } from "./listing.ts";

const TILE_WIDTH = 104;
const TILE_HEIGHT = 122;

/** Items as a grid of pictures, fetched as they scroll into view. */
export function Thumbnails({ items, currentAt, resetKey, onPick }: Listing) {
  const view = useView();
  const { replies, selection } = view.store;
  const [ref, width] = useSize<HTMLDivElement>();
  const across = Math.max(1, Math.floor((width - 20) / TILE_WIDTH));
  const mask = selection.listed.value;
  const tile = (index: number) => {
    const item = items[index];
    const caption = replies.captions.get(item);
    return (
      <button
        type="button"
        key={item}
        class="ow-tile"
        tabIndex={-1}
        data-item={item}
        aria-pressed={mask?.[item] === 1}
        aria-current={index === currentAt}
        title={caption && `${caption.id}\n${caption.reason}`}
        onClick={(event) => onPick(index, event)}
        onDblClick={() => view.enlarge(item)}
      >
        <Picture item={item} />
        <span class="ow-caption">
          <ItemMark item={item} />
          <FileName id={caption?.id} />
        </span>
      </button>
    );
  };
  return (
    <div class="ow-fill" ref={ref}>
      <Scroller
        count={Math.ceil(items.length / across)}
        lineHeight={TILE_HEIGHT}
        reveal={Math.floor(currentAt / across)}
        resetKey={resetKey}
      >
        {({ lines }) => (
          <div
            class="ow-tiles"
            style={{ gridTemplateColumns: `repeat(${across}, minmax(0, 1fr))` }}
          >
            {lines
              .flatMap((line) => Array.from({ length: across }, (_, at) => line * across + at))
              .filter((index) => index < items.length)
              .map(tile)}
          </div>
        )}
      </Scroller>
    </div>
  );
}
