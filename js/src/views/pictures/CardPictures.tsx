import type { ComponentChildren } from "preact";
import type { Card } from "../../protocol.ts";
import { Button } from "../controls.tsx";
import { useView } from "../view.ts";
import { Framed, Picture } from "./Picture.tsx";

/** The item's picture with its boxes, over typical ones unless the evidence has better. */
export function CardPictures({ item, card }: { item: number; card: Card }) {
  const view = useView();
  const typical = card.evidence?.kind === "classes" ? [] : card.typical;
  return (
    <div class="ow-pictures" data-alone={!typical.length}>
      {/* biome-ignore lint/a11y/noStaticElementInteractions lint/a11y/useKeyWithClickEvents: the button in it does the same */}
      <div class="ow-enlargeable" onClick={() => view.enlarge()}>
        <Framed picture={view.store.replies.largePictures.get(item)} item={item} />
        <Button icon="zoom" title="View it large (V)" onClick={() => view.enlarge()} />
      </div>
      {typical.length > 0 && <PictureRow items={typical}>Typical</PictureRow>}
    </div>
  );
}

/** Small pictures to compare with, after a heading. Each opens large. */
export function PictureRow(props: {
  items: Iterable<number>;
  suggested?: boolean;
  children: ComponentChildren;
}) {
  const view = useView();
  return (
    <div class="ow-picture-row" data-suggested={props.suggested}>
      <span>{props.children}</span>
      {[...props.items].map((item) => (
        <button
          type="button"
          key={item}
          data-item={item}
          title="View it large"
          onClick={() => view.enlarge(item)}
        >
          <Picture item={item} />
        </button>
      ))}
    </div>
  );
}
