import type { ComponentChildren } from "preact";
import { useState } from "preact/hooks";
import { useStore } from "./view.ts";

/** Below this many pixels a picture is enlarged as squares rather than blurred. */
const TINY = 96;

interface Props {
  item: number;
  large?: boolean;
  /** Laid over the picture, in a frame of exactly its size. */
  children?: ComponentChildren;
}

/** An item's picture, as large as its parent allows. */
export function Picture({ item, large, children }: Props) {
  const { thumbnails, largePictures } = useStore().replies;
  const url = (large ? largePictures : thumbnails).get(item);
  const [[width, height], setSize] = useState([1, 1]);
  if (!url) return <div class="ow-picture" />;
  return (
    <div class="ow-picture">
      <div class="ow-frame" style={{ "--ratio": String(width / height) }}>
        <img
          src={url}
          alt=""
          draggable={false}
          data-tiny={Math.max(width, height) < TINY}
          onLoad={({ currentTarget }) =>
            setSize([currentTarget.naturalWidth, currentTarget.naturalHeight])
          }
        />
        {children}
      </div>
    </div>
  );
}
