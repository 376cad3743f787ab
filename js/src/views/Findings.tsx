import { type Entry, State } from "../protocol.ts";
import { Flag } from "../state/screened.ts";
import { counted, whole } from "../text.ts";
import { Empty, Panel } from "./controls.tsx";
import { Icon } from "./icons.tsx";
import { StateMark } from "./symbols.tsx";
import { useStore } from "./view.ts";

/** What is wrong with this data: its patterns, and the kinds of what stands alone. */
export function Findings() {
  const { replies, overview } = useStore();
  const entries = replies.findings({});
  const heading = (
    <>Findings {!!entries?.length && <span class="ow-muted">{whole(entries.length)}</span>}</>
  );
  return (
    <Panel title="Findings" area="findings" heading={heading}>
      {entries?.length === 0 && <Empty>No {overview.noun} is flagged.</Empty>}
      <div class="ow-entries">
        {entries?.map((entry) => (
          <Line key={entry.items[0]} entry={entry} />
        ))}
      </div>
    </Panel>
  );
}

function Line({ entry: { title, where, sentence, pattern, items, others } }: { entry: Entry }) {
  const { selection, queue, verdicts, overview, flags } = useStore();
  const states = verdicts.states.value;
  const isDone = (item: number) => verdicts.isRuled(item) && states[item] !== State.disputed;
  const done = items.reduce((count, item) => count + Number(isDone(item)), 0);
  const ruledAlike = isDone(items[0]) && items.every((item) => states[item] === states[items[0]]);
  const size = items.length + others.length;
  const mask = selection.origin.value === "findings" ? selection.mask.value : null;
  const chosen = !!mask && items.every((item) => mask[item]);
  const pick = (event: MouseEvent) => {
    const adding = event.shiftKey || event.ctrlKey || event.metaKey;
    if (chosen && !adding && selection.items.peek().length === size) return selection.clear();
    const members = new Uint32Array(size);
    members.set(items);
    members.set(others, items.length);
    selection.choose(members, !adding ? "replace" : chosen ? "subtract" : "add", "findings");
    // Its oddest member may belong to another decision.
    if (!adding) queue.returnTo(items.find((item) => verdicts.isOpen(item)) ?? items[0], true);
  };
  return (
    <button
      type="button"
      class="ow-finding"
      aria-pressed={chosen}
      data-strong={!pattern && done < items.length && flags.value[items[0]] === Flag.strong}
      data-done={done === items.length}
      title={`Select ${counted(size, overview.noun)}`}
      style={{ "--done": `${(100 * done) / items.length}%` }}
      onClick={pick}
    >
      {ruledAlike ? (
        <StateMark state={states[items[0]]} />
      ) : (
        <Icon name={pattern ? "pattern" : "diamond"} />
      )}
      <span>
        {title} <span class="ow-muted">{where}</span>
      </span>
      <b>{whole(size)}</b>
      {sentence && <small class="ow-muted">{sentence}</small>}
    </button>
  );
}
