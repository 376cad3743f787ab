import { untracked, useComputed, useSignal, useSignalEffect } from "@preact/signals";
import { useMemo, useRef } from "preact/hooks";
import { State } from "../../protocol.ts";
import { maskOf, NO_ITEMS } from "../../state/items.ts";
import { whole } from "../../text.ts";
import { Button, Empty, Panel, Search, Tabs } from "../controls.tsx";
import { useStore } from "../view.ts";
import type { Sorting } from "./listing.ts";
import { RowTable } from "./RowTable.tsx";
import { RuleOnSelected } from "./RuleOnSelected.tsx";
import { Thumbnails } from "./Thumbnails.tsx";

type Tab = "Flagged" | "Selected" | "Reviewed" | "Conflicts" | "Stale" | "All";

/** The flagged or selected items, oddest first unless a column sorts them. */
export function Gallery() {
  const store = useStore();
  const { overview, selection, verdicts, queue, replies, readOnly } = store;
  const home = (): Tab => (untracked(() => store.overview.flagged) ? "Flagged" : "All");
  const tab = useSignal(home());
  const query = useSignal("");
  const sorting = useSignal<Sorting | null>(null);
  const asPictures = useSignal(true);
  const anchor = useRef(0);

  useSignalEffect(() => {
    const some = selection.listed.value !== null;
    if (some && selection.origin.value !== "gallery") [tab.value, query.value] = ["Selected", ""];
    else if (!some && tab.peek() === "Selected") tab.value = home();
  });

  const listed = useComputed(() => {
    const { size, flaggedItems } = store.overview;
    const inState = (test: (state: number) => boolean) =>
      store.oddestFirst(verdicts.maskWhere(test));
    const lists: Record<Tab, () => Uint32Array> = {
      Flagged: () => flaggedItems,
      Selected: () => store.rankedSelection.value,
      Reviewed: () => inState((state) => state !== State.none && state !== State.stale),
      Conflicts: () => store.oddestFirst(maskOf(verdicts.review.value?.disputes ?? [], size)),
      Stale: () => inState((state) => state === State.stale),
      All: () => replies.order({}) ?? NO_ITEMS,
    };
    return lists[tab.value]();
  });
  const matches = useComputed(() => {
    const text = query.value.trim();
    return text ? replies.search({ text }) : undefined;
  });
  const sorted = useComputed(() => (sorting.value ? replies.sorted(sorting.value) : undefined));
  const items = useComputed(() => {
    const among = (list: Uint32Array, others: Uint32Array) => {
      const mask = maskOf(others, store.overview.size);
      return list.filter((item) => mask[item]);
    };
    // The closest match comes first.
    const found = matches.value ? among(matches.value, listed.value) : listed.value;
    return sorted.value ? among(sorted.value, found) : found;
  }).value;

  const review = verdicts.review.value;
  const selected = selection.items.value.length;
  const counts: [Tab, number, boolean][] = [
    ["Flagged", overview.flaggedItems.length, true],
    ["Selected", selected, false],
    ["Reviewed", review?.reviewed ?? 0, false],
    ["Conflicts", review?.disputes.length ?? 0, false],
    ["Stale", review?.stale ?? 0, false],
    ["All", overview.size, true],
  ];
  const tabs = counts
    .filter(([name, count, always]) => always || count > 0 || name === tab.value)
    .map(([name, count]): [Tab, string] => [name, whole(count)]);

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

  function search(text: string) {
    // An id is looked for everywhere, unless the reviewer then narrows it down.
    if (!query.value) tab.value = "All";
    else if (!text && tab.value === "All") tab.value = selected > 1 ? "Selected" : home();
    query.value = text;
  }

  const tools = (
    <div class="ow-tools">
      {selected > 1 && !readOnly && <RuleOnSelected />}
      {selected > 0 && (
        <Button
          icon="cross"
          title="Clear the selection (Escape)"
          onClick={() => selection.clear()}
        />
      )}
      {overview.pictures && (
        <Button
          onClick={() => {
            asPictures.value = !asPictures.value;
          }}
          icon={asPictures.value ? "table" : "pictures"}
          title={asPictures.value ? "Show as table" : "Show as pictures"}
        />
      )}
      <Search label="Find by id" value={query.value} onInput={search} />
    </div>
  );
  const choose = (name: Tab) => {
    tab.value = name;
  };
  const onSort = (next: Sorting | null) => {
    sorting.value = next;
  };

  const current = queue.current.value;
  const currentAt = useMemo(() => items.indexOf(current ?? -1), [items, current]);
  const source = tab.value === "Selected" ? selection.listed.value : tab.value;
  const resetKey = useMemo(() => ({}), [source, matches.value, sorted.value]);
  const List = overview.pictures && asPictures.value ? Thumbnails : RowTable;
  return (
    <Panel
      title="Gallery"
      area="gallery"
      heading={<Tabs tabs={tabs} chosen={tab.value} onChoose={choose} />}
      tools={tools}
    >
      {items.length === 0 && (
        <Empty>
          {query.value ? `No ${overview.noun} here matches.` : `No ${overview.noun}s to show here.`}
        </Empty>
      )}
      <List {...{ items, currentAt, resetKey, onPick, onSort }} sorting={sorting.value} />
    </Panel>
  );
}
