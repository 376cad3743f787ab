import type { ReviewState, Verdict } from "../protocol.ts";
import { State } from "../protocol.ts";
import { capitalised, counted, VERDICT_WORDS, whole } from "../text.ts";
import { Bar, Button, Check, Empty, Panel, Select } from "./controls.tsx";
import { ItemCard } from "./ItemCard.tsx";
import { Icon } from "./icons.tsx";
import { StateMark } from "./symbols.tsx";
import { useStore, useView } from "./view.ts";

const VERDICT_KEYS: [Verdict, string][] = [
  ["outlier", "T"],
  ["normal", "F"],
  ["unsure", "U"],
];
const CARDS_AHEAD = 3;

export function ReviewQueue() {
  const view = useView();
  const { queue, verdicts, replies, overview, readOnly } = view.store;
  const review = verdicts.review.value as ReviewState;
  const item = queue.current.value;
  const card = item === null ? undefined : replies.cards.get(item);
  const next = queue.next.value.slice(0, CARDS_AHEAD);
  // Fetched ahead, so that a verdict shows the next item at once.
  for (const ahead of card ? next : []) replies.cards.get(ahead);
  if (overview.pictures && next.length) replies.largePictures.get(next[0]);

  const tools = (
    <div class="ow-tools">
      <Button
        icon="previous"
        title="Previous (K)"
        disabled={!queue.canGoBack}
        onClick={() => queue.back()}
      />
      <Button
        icon="next"
        title="Next (J)"
        disabled={!next.length}
        onClick={() => queue.forward()}
      />
      {!readOnly && (
        <>
          <Button
            icon="undo"
            title="Undo (Z)"
            disabled={!review.canUndo}
            onClick={() => queue.step("undo")}
          />
          <Button
            icon="redo"
            title="Redo (Shift+Z)"
            disabled={!review.canRedo}
            onClick={() => queue.step("redo")}
          />
        </>
      )}
      <Button
        icon="question"
        title="Keys (?)"
        pressed={view.showKeys.value}
        onClick={() => view.toggleKeys()}
      />
    </div>
  );

  return (
    <Panel title="Review queue" area="queue" tools={tools}>
      <QueueProgress />
      <div class="ow-card-holder">
        {item === null ? <End review={review} /> : card && <ItemCard item={item} card={card} />}
      </div>
      {item !== null && !readOnly && <Ruling item={item} review={review} />}
    </Panel>
  );
}

function QueueProgress() {
  const { overview, selection, verdicts, flags, queue } = useStore();
  const mask = selection.mask.value;
  const inSelection = mask?.[queue.current.value ?? -1] === 1;
  const states = verdicts.states.value;
  const total = (inSelection ? selection.items.value : overview.flaggedItems).length;
  const among = inSelection ? mask : flags.value;
  const done = verdicts.marked.value.filter(
    (item) => among[item] && states[item] !== State.stale,
  ).length;
  return (
    <div class="ow-queue-progress" data-selected={inSelection}>
      <Bar share={done / total} />
      {total === 0
        ? "Nothing is flagged; these are the oddest"
        : `${whole(done)} of ${whole(total)} ${inSelection ? "selected" : "flagged"}`}
    </div>
  );
}

function Ruling({ item, review }: { item: number; review: ReviewState }) {
  const { queue, verdicts, link, replies } = useStore();
  const state = verdicts.states.value[item];
  const causes = review.causes.map(({ name, label }) => ({ name, label: capitalised(label) }));
  const standing = replies.cards
    .get(item)
    ?.verdicts.find(({ mine, stale, column }) => mine && !stale && column === null);
  // A cause or note added to an item that already has a verdict is saved with that verdict.
  const amend = () => {
    if (!standing) return;
    queue.cause.value ??= standing.cause;
    queue.note.value ||= standing.note ?? "";
    queue.ruleInPlace(standing.verdict, null);
  };
  return (
    <div class="ow-ruling-form">
      {state === State.disputed && (
        <Check
          checked={queue.settle.value}
          onChange={(on) => {
            queue.settle.value = on;
          }}
        >
          Settle the dispute: overrule the other verdicts
        </Check>
      )}
      <div class="ow-annotation">
        <Select
          label="Cause"
          value={queue.cause.value ?? ""}
          choices={[{ name: "", label: "Cause (optional)" }, ...causes]}
          onChange={(cause) => {
            queue.cause.value = cause || null;
            amend();
          }}
        />
        <input
          type="text"
          class="ow-note"
          aria-label="Note"
          placeholder="Note (optional)"
          value={queue.note.value}
          onInput={(event) => {
            queue.note.value = event.currentTarget.value;
          }}
          onKeyDown={(event) => event.key === "Enter" && amend()}
        />
      </div>
      <div class="ow-verdicts">
        {VERDICT_KEYS.map(([verdict, key]) => (
          <button
            type="button"
            key={verdict}
            class="ow-verdict"
            data-verdict={verdict}
            aria-pressed={state === State[verdict]}
            aria-keyshortcuts={key}
            disabled={link.gone}
            onClick={() => queue.rule(verdict)}
          >
            {VERDICT_WORDS[verdict]}
            <kbd>{key}</kbd>
          </button>
        ))}
      </div>
    </div>
  );
}

function End({ review }: { review: ReviewState }) {
  const view = useView();
  const { overview, queue, verdicts, readOnly } = view.store;
  if (readOnly) return <Empty>Nothing is flagged.</Empty>;
  if (verdicts.unsaved.value.length) return <Empty>Saving…</Empty>;
  const more = review.upcoming.length > 0;
  return (
    <div class="ow-end">
      <span class="ow-end-badge">
        <Icon name="tick" />
      </span>
      <b>
        {more
          ? `All done: ${counted(overview.flaggedItems.length, `flagged ${overview.noun}`)} reviewed`
          : `All done: every ${overview.noun} is reviewed`}
      </b>
      <div class="ow-legend">
        {VERDICT_KEYS.map(([verdict]) => (
          <span key={verdict} class="ow-mark">
            <StateMark state={State[verdict]} worded />
            {whole(verdict === "outlier" ? review.outliers : review[verdict])}
          </span>
        ))}
      </div>
      {more && (
        <Button look="outlined" onClick={() => queue.goBeyondFlagged()}>
          Go on to unflagged {overview.noun}s
        </Button>
      )}
      <Button look="link" onClick={() => view.toggle("repair")}>
        Preview the cleaned data
      </Button>
    </div>
  );
}
