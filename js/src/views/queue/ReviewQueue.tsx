import { useEffect } from "preact/hooks";
import type { ReviewState } from "../../protocol.ts";
import { counted, whole } from "../../text.ts";
import { Bar, Button, Panel } from "../controls.tsx";
import { useStore, useView } from "../view.ts";
import { DecisionForm } from "./DecisionForm.tsx";
import { End } from "./End.tsx";
import { ItemCard } from "./ItemCard.tsx";
import { PatternCard } from "./PatternCard.tsx";

const CARDS_AHEAD = 3;

export function ReviewQueue() {
  const view = useView();
  const { queue, decisions, verdicts, replies, overview, link, readOnly } = view.store;
  const review = verdicts.review.value as ReviewState;
  const item = queue.current.value;
  const card = item === null ? undefined : replies.cards.get(item);
  const pattern = queue.pattern.value >= 0 ? card?.pattern : null;
  const next = queue.next.value.slice(0, CARDS_AHEAD);
  const rulings = (item === null ? undefined : replies.rulings.get(item)) ?? [];
  // Fetched ahead, so that a verdict shows the next item at once.
  useEffect(() => {
    let wanted = !!card;
    link.lull().then(() => {
      for (const ahead of wanted ? next : []) {
        replies.cards.get(ahead);
        replies.rulings.get(ahead);
      }
      if (wanted && overview.pictures && next.length) replies.largePictures.get(next[0]);
    });
    return () => {
      wanted = false;
    };
  });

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
            onClick={() => decisions.step("undo")}
          />
          <Button
            icon="redo"
            title="Redo (Shift+Z)"
            disabled={!review.canRedo}
            onClick={() => decisions.step("redo")}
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
      <QueueProgress review={review} />
      <div class="ow-card-holder">
        {item === null ? (
          <End review={review} />
        ) : pattern ? (
          <PatternCard key={item} {...{ item, pattern, rulings }} />
        ) : (
          card && <ItemCard key={item} {...{ item, card, rulings }} />
        )}
      </div>
      {item !== null && !readOnly && <DecisionForm {...{ item, card, rulings, review }} />}
    </Panel>
  );
}

function QueueProgress({ review }: { review: ReviewState }) {
  const { overview, selection, verdicts, queue } = useStore();
  const mask = selection.mask.value;
  const inSelection = mask?.[queue.current.value ?? -1] === 1 && selection.items.value.length > 1;
  const line = (done: number, total: number, words: string, selected = false) => (
    <div class="ow-queue-progress" data-selected={selected}>
      <Bar share={done / total} />
      {words}
    </div>
  );
  if (inSelection && queue.pattern.value < 0) {
    const total = selection.items.value.length;
    const done = verdicts.marked.value.filter(
      (item) => mask[item] && !verdicts.isOpen(item),
    ).length;
    return line(done, total, `${whole(done)} of ${whole(total)} selected`, true);
  }
  if (review.secondOpinion) {
    const words = `Second opinion: ${counted(review.othersOnly, overview.noun)} left`;
    return line(review.reviewed - review.othersOnly, review.reviewed, words);
  }
  const made = review.decisions
    ? `${whole(review.decided)} of ${counted(review.decisions, "decision")}`
    : "Nothing is flagged; these are the oddest";
  const beyond = review.suggested ? ` · ${whole(review.suggested)} unflagged reviewed` : "";
  return line(review.decided, review.decisions, made + beyond);
}
