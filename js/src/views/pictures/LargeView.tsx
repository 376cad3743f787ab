import { useLayoutEffect, useRef, useState } from "preact/hooks";
import type { Point } from "../../plot/shapes.ts";
import { FULL_PICTURE_SIZE } from "../../state/replies.ts";
import { whole } from "../../text.ts";
import { Button, Panel, Shortened } from "../controls.tsx";
import { useView } from "../view.ts";
import { Framed, type Size } from "./Picture.tsx";

const FIT = 0;
const ZOOMS = [FIT, 1, 4];
const CLICK_DISTANCE = 4;
const MIDDLE = { x: 0.5, y: 0.5 };

/** The current picture at full size, beside the queue, which it follows as the keys rule. */
export function LargeView() {
  const { enlarged, store } = useView();
  const current = store.queue.current.value;
  const item = (enlarged.value?.at === current ? enlarged.value.item : undefined) ?? current;
  return enlarged.value && item !== null ? <Magnifier item={item} /> : null;
}

function Magnifier({ item }: { item: number }) {
  const view = useView();
  const { replies, readOnly } = view.store;
  const ref = useRef<HTMLDivElement>(null);
  const [zoom, setZoom] = useState(FIT);
  const [size, setSize] = useState<Size>([0, 0]);
  /** The point of the picture to bring to the middle, in fractions of it. */
  const aim = useRef<Point>(MIDDLE);
  const pressed = useRef<(Point & { moved: boolean }) | null>(null);
  const full = replies.fullPictures.get(item);
  const picture = full ?? replies.largePictures.get(item);
  const box = picture?.boxes.find((each) => each.item === item)?.corners;

  useLayoutEffect(() => ref.current?.scrollIntoView({ block: "nearest" }), []);
  useLayoutEffect(() => {
    const element = ref.current as HTMLElement;
    const { x, y } =
      box && aim.current === MIDDLE
        ? { x: (box[0] + box[2]) / 2, y: (box[1] + box[3]) / 2 }
        : aim.current;
    element.scrollLeft = x * element.scrollWidth - element.clientWidth / 2;
    element.scrollTop = y * element.scrollHeight - element.clientHeight / 2;
    aim.current = MIDDLE;
  }, [zoom, item, ...size]);

  function move(event: PointerEvent) {
    const last = pressed.current;
    if (!last || !event.buttons) return;
    const [across, down] = [last.x - event.clientX, last.y - event.clientY];
    if (!last.moved && Math.hypot(across, down) < CLICK_DISTANCE) return;
    ref.current?.scrollBy(across, down);
    pressed.current = { x: event.clientX, y: event.clientY, moved: true };
  }

  function release({ clientX, clientY, target }: PointerEvent) {
    const clicked = pressed.current?.moved === false && (target as Element).matches("img");
    pressed.current = null;
    if (!clicked) return;
    const { left, top, width, height } = (target as Element).getBoundingClientRect();
    aim.current = { x: (clientX - left) / width, y: (clientY - top) / height };
    // A picture that fits at its own size has nothing more to show at 1:1.
    setZoom(zoom === FIT ? (ZOOMS.find((each) => each * size[0] > width) ?? FIT) : FIT);
  }

  const reduced = readOnly || Math.max(...size) >= FULL_PICTURE_SIZE;
  const tools = (
    <div class="ow-tools">
      {full && size[0] > 0 && (
        <span class="ow-muted ow-pixel-size">
          {reduced && "shown at "}
          {size.map(whole).join(" × ")}
        </span>
      )}
      {ZOOMS.map((each) => (
        <Button key={each} pressed={zoom === each} onClick={() => setZoom(each)}>
          {each === FIT ? "Fit" : `${each}:1`}
        </Button>
      ))}
      <Button
        icon="cross"
        title="Close (Escape)"
        onClick={() => {
          view.enlarged.value = null;
        }}
      />
    </div>
  );
  const heading = <Shortened text={replies.captions.get(item)?.id ?? ""} />;
  return (
    <Panel title="Large view" area="large-view" {...{ heading, tools }}>
      <div
        class="ow-magnifier"
        ref={ref}
        data-fitted={zoom === FIT}
        onPointerDown={({ clientX, clientY }) => {
          pressed.current = { x: clientX, y: clientY, moved: false };
        }}
        onPointerMove={move}
        onPointerUp={release}
      >
        <Framed
          {...{ picture, item }}
          size={zoom === FIT ? undefined : [zoom * size[0], zoom * size[1]]}
          onSize={setSize}
        />
      </div>
    </Panel>
  );
}
