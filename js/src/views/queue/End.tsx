import { type ReviewState, State } from "../../protocol.ts";
import { counted, whole } from "../../text.ts";
import { Button, Empty } from "../controls.tsx";
import { exportCleaned } from "../ExportMenu.tsx";
import { Icon } from "../icons.tsx";
import { StateMark } from "../symbols.tsx";
import { useView } from "../view.ts";

/** What is left to do once no flagged item waits for a verdict. */
export function End({ review }: { review: ReviewState }) {
  const view = useView();
  const { store } = view;
  const { overview, queue, verdicts, selection, readOnly } = store;
  if (readOnly) return <Empty>Nothing is flagged.</Empty>;
  if (verdicts.unsaved.value.length) return <Empty>Saving…</Empty>;
  const { disputes, othersOnly } = review;
  const tallies = [
    [State.outlier, review.outliers],
    [State.corrected, review.corrected],
    [State.normal, review.normal],
    [State.unsure, review.unsure],
  ];
  const heading = disputes.length
    ? `Reviewers disagree on ${counted(disputes.length, overview.noun)}`
    : review.decisions
      ? `All done: ${counted(review.decisions, "decision")} made`
      : `All done: every ${overview.noun} is reviewed`;
  return (
    <div class="ow-end" data-mark={disputes.length ? "disputed" : "normal"}>
      <span class="ow-end-badge">
        <Icon name={disputes.length ? "dispute" : "tick"} />
      </span>
      <b>{heading}</b>
      <div class="ow-legend">
        {tallies.map(
          ([state, count]) =>
            count > 0 && (
              <span key={state} class="ow-mark">
                <StateMark state={state} worded />
                {whole(count)}
              </span>
            ),
        )}
      </div>
      <div class="ow-stack">
        {disputes.length > 0 && (
          <Button look="outlined" once onClick={() => selection.choose(disputes)}>
            Go through the disputes
          </Button>
        )}
        {othersOnly > 0 && (
          <Button look="outlined" once onClick={() => verdicts.set("secondOpinion", true)}>
            Give a second opinion on {counted(othersOnly, overview.noun)}
          </Button>
        )}
        <Button look="outlined" icon="download" once onClick={() => exportCleaned(store, "drop")}>
          Export the cleaned data
        </Button>
        <Button look="outlined" once onClick={() => view.toggle("repair")}>
          Preview the cleaned data
        </Button>
        {review.reviewed < overview.size && (
          <Button look="outlined" once onClick={() => queue.goBeyondFlagged()}>
            Go on to unflagged {overview.noun}s
          </Button>
        )}
      </div>
    </div>
  );
}
