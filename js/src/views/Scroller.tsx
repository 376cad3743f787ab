import type { ComponentChildren } from "preact";
import { useEffect, useLayoutEffect, useRef, useState } from "preact/hooks";
import { px } from "../text.ts";
import { useSize } from "./view.ts";

/** Browsers cap an element's height, so longer lists scroll at a reduced scale. */
const TALLEST = 8_000_000;

export interface Viewport {
  /** The indices of the lines in view. */
  lines: number[];
  left: number;
  width: number;
}

interface Props {
  count: number;
  lineHeight: number;
  contentWidth?(width: number): number;
  /** Stays at the top, and is one line high. */
  header?(viewport: Viewport): ComponentChildren;
  /** The list returns to its top when this changes. */
  resetKey?: unknown;
  /** A line to bring into view when it changes. */
  reveal?: number;
  children(viewport: Viewport): ComponentChildren;
}

/** A scrolling list that renders only the lines in view. */
export function Scroller(props: Props) {
  const { count, lineHeight, contentWidth, header, resetKey, reveal, children } = props;
  const [ref, width, outerHeight] = useSize<HTMLDivElement>();
  const [scroll, setScroll] = useState({ top: 0, left: 0 });
  const height = outerHeight - (header ? lineHeight : 0);
  const full = count * lineHeight;
  const spacer = Math.min(full, TALLEST);
  const scale = full > spacer ? (full - height) / (spacer - height) : 1;
  const top = Math.max(0, Math.min(scroll.top, spacer - height));
  const first = Math.floor((top * scale) / lineHeight);
  const last = Math.min(count, Math.ceil((top * scale + height) / lineHeight));
  const lines = Array.from({ length: Math.max(0, last - first) }, (_, line) => first + line);
  const viewport = { lines, left: scroll.left, width };

  useLayoutEffect(() => ref.current?.scrollTo({ top: 0 }), [resetKey]);
  // After the paint, so that the queue's next card does not wait for the lists that follow it.
  const revealedUnder = useRef(resetKey);
  useEffect(() => {
    // A list that was just sorted starts at its top, wherever `reveal` has moved.
    const reset = revealedUnder.current !== resetKey;
    revealedUnder.current = resetKey;
    if (reset || reveal === undefined || reveal < 0 || height <= 0) return;
    // No line is left cut at the top.
    const most = reveal * lineHeight;
    const least = most - Math.max(0, Math.floor(height / lineHeight) - 1) * lineHeight;
    const wanted = Math.max(least, Math.min(most, top * scale)) / scale;
    if (wanted !== top) ref.current?.scrollTo({ top: wanted });
  }, [reveal, height, resetKey]);

  return (
    <div
      class="ow-scroller"
      ref={ref}
      onScroll={({ currentTarget }) =>
        setScroll({ top: currentTarget.scrollTop, left: currentTarget.scrollLeft })
      }
    >
      <div style={{ minWidth: px(contentWidth?.(width) ?? 0) }}>
        {header?.(viewport)}
        <div class="ow-spacer" style={{ height: px(spacer) }}>
          <div style={{ translate: `0 ${px(first * lineHeight - top * (scale - 1))}` }}>
            {width > 0 && children(viewport)}
          </div>
        </div>
      </div>
    </div>
  );
}
