import type { Card } from "../../protocol.ts";
import { Picture } from "../Picture.tsx";
import { useStore } from "../view.ts";

/** The item's picture with its boxes, beside typical ones. */
export function CardPictures({ item, card }: { item: number; card: Card }) {
  const { queue } = useStore();
  const share = (part: number) => `${100 * part}%`;
  return (
    <div class="ow-pictures">
      <Picture item={item} large>
        {card.boxes.map(({ item: box, label, corners: [left, top, right, bottom] }) => (
          <button
            type="button"
            key={box}
            class="ow-bounding-box"
            title={`Go to the box ${label}`}
            style={{ inset: [top, 1 - right, 1 - bottom, left].map(share).join(" ") }}
            onClick={() => queue.goTo(box)}
          >
            <span>{label}</span>
          </button>
        ))}
      </Picture>
      {card.typical.length > 0 && (
        <figure class="ow-typical">
          <figcaption>Typical</figcaption>
          {card.typical.map((other) => (
            <Picture key={other} item={other} />
          ))}
        </figure>
      )}
    </div>
  );
}
