import { untracked, useComputed, useSignal, useSignalEffect } from "@preact/signals";
import { useMemo, useRef } from "preact/hooks";
import { State, type Verdict } from "../protocol.ts";
import { NO_ITEMS } from "../state/items.ts";
import { counted, VERDICT_WORDS, whole } from "../text.ts";
import { Button, Empty, Menu, Panel } from "./controls.tsx";
import { RowTable } from "./RowTable.tsx";
import { StateMark } from "./symbols.tsx";
import { Thumbnails } from "./Thumbnails.tsx";
import { useStore } from "./view.ts";

type Tab = "Flagged" | "Selected" | "Reviewed" | "Conflicts" | "Stale" | "All";

/** The flagged or selected items, oddest first. */
export function Gallery() {
  const store = useStore();
  const { overview, selection, verdicts, queue, readOnly } = store;
  const home = (): Tab => (untracked(() => store.overview.flagged) ? "Flagged" : "All");
  const tab = useSignal(home());
  const asPictures = useSignal(true);
  const anchor = useRef(0);

  useSignalEffect(() => {
    const some = selection.items.value.length > 0;
    if (some && selection.origin.value !== "gallery") tab.value = "Selected";
    else if (!some && tab.peek() === "Selected") tab.value = home();
  });

  const items = useComputed(() => {
    const inState = (test: (state: number) => boolean) =>
      store.oddestFirst(verdicts.maskWhere(test));
    const lists: Record<Tab, () => Uint32Array> = {
      Flagged: () => store.overview.flaggedItems,
      Selected: () => store.rankedSelection.value,
      Reviewed: () => inState((state) => state !== State.none && state !== State.stale),
      Conflicts: () => inState((state) => state === State.disputed),
      Stale: () => inState((state) => state === State.stale),
      All: () => store.replies.order({}) ?? NO_ITEMS,
    };
    return lists[tab.value]();
  }).value;

  const review = verdicts.review.value;
  const selected = selection.items.value.length;
  const counts: [Tab, number, boolean][] = [
    ["Flagged", overview.flaggedItems.length, true],
    ["Selected", selected, false],
    ["Reviewed", review?.reviewed ?? 0, false],
    ["Conflicts", review?.disputed ?? 0, false],
    ["Stale", review?.stale ?? 0, false],
    ["All", overview.size, true],
  ];

  function onPick(index: number, event: MouseEvent) {
    const item = items[index];
    if (event.shiftKey) {
      const [from, to] = [Math.min(anchor.current, index), Math.max(anchor.current, index)];
      const how = tab.value === "Selected" ? "replace" : "add";
      selection.choose(items.slice(from, to + 1), how, "gallery");
      return;
    }
    anchor.current = index;
    if (event.ctrlKey || event.metaKey || event.altKey) {
      const remove = event.altKey || selection.mask.value?.[item];
      selection.choose([item], remove ? "subtract" : "add", "gallery");
      return;
    }
    // Among the selected, a click looks at one without giving up the others.
    if (tab.value !== "Selected") selection.choose([item], "replace", "gallery");
    queue.goTo(item);
  }

  const tools = (
    <>
      <div class="ow-tabs" role="tablist">
        {counts.map(
          ([name, count, always]) =>
            (always || count > 0 || name === tab.value) && (
              <button
                type="button"
                role="tab"
                key={name}
                aria-selected={name === tab.value}
                onClick={() => {
                  tab.value = name;
                }}
              >
                {name} <span>{whole(count)}</span>
              </button>
            ),
        )}
      </div>
      {overview.pictures && (
        <Button
          onClick={() => {
            asPictures.value = !asPictures.value;
          }}
          icon={asPictures.value ? "table" : "pictures"}
          title={asPictures.value ? "Show as table" : "Show as pictures"}
        />
      )}
      {selected > 0 && !readOnly && (
        <Menu label={`Rule on ${whole(selected)} selected`}>
          {(Object.keys(VERDICT_WORDS) as Verdict[]).map((verdict) => (
            <Button key={verdict} look="entry" onClick={() => queue.ruleOnSelection(verdict)}>
              <StateMark state={State[verdict]} />
              Mark {counted(selected, overview.noun)}: {VERDICT_WORDS[verdict].toLowerCase()}
            </Button>
          ))}
        </Menu>
      )}
      {selected > 0 && (
        <Button
          icon="cross"
          title="Clear the selection (Escape)"
          onClick={() => selection.clear()}
        />
      )}
    </>
  );

  const current = queue.current.value;
  const currentAt = useMemo(() => items.indexOf(current ?? -1), [items, current]);
  const resetKey = tab.value === "Selected" ? selection.items.value : tab.value;
  const List = overview.pictures && asPictures.value ? Thumbnails : RowTable;
  return (
    <Panel title="Gallery" area="gallery" tools={tools}>
      {items.length === 0 && <Empty>No {overview.noun}s to show here.</Empty>}
      <List {...{ items, currentAt, resetKey, onPick }} />
    </Panel>
  );
}
