/** Evidence that is other pictures. */
import type { Classes, Copies } from "../../protocol.ts";
import { whole } from "../../text.ts";
import { Shortened } from "../controls.tsx";
import { Icon } from "../icons.tsx";
import { useView } from "../view.ts";
import { PictureRow } from "./CardPictures.tsx";
import { FileName, Picture } from "./Picture.tsx";

const MOST_COPIES = 9;

export function CopiesSideBySide({ evidence: { items } }: { evidence: Copies }) {
  const view = useView();
  const { replies, queue } = view.store;
  const alone = queue.pattern.value < 0 ? queue.current.value : null;
  const shown = [...items.subarray(0, MOST_COPIES)];
  if (alone !== null && !shown.includes(alone)) shown[shown.length - 1] = alone;
  return (
    <>
      <div class="ow-copies" style={{ "--across": [2, 4].includes(shown.length) ? "2" : "3" }}>
        {shown.map((item, place) => {
          const id = replies.captions.get(item)?.id;
          return (
            <button
              type="button"
              key={item}
              title={id}
              data-item={item}
              data-keep={place === 0}
              aria-current={item === alone}
              onClick={() => view.enlarge(item)}
            >
              <Picture item={item} />
              {place === 0 && (
                <span class="ow-mark" data-mark="normal">
                  <Icon name="tick" /> Keep
                </span>
              )}
              <FileName id={id} />
              {/* Copies often share a name, and differ only in their folders. */}
              <span class="ow-muted">
                <Shortened text={id?.match(/^(.*)\//)?.[1] ?? ""} />
              </span>
            </button>
          );
        })}
      </div>
      {items.length > shown.length && (
        <span class="ow-muted">and {whole(items.length - shown.length)} more</span>
      )}
    </>
  );
}

export function ClassNeighbours({ evidence: { rows } }: { evidence: Classes }) {
  return (
    <>
      {rows.map(({ heading, items }, place) => (
        <PictureRow key={heading} items={items} suggested={place > 0}>
          {place ? "Suggested" : "Labelled"} <b>{heading}</b>
        </PictureRow>
      ))}
    </>
  );
}
