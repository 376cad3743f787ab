import { counted, plural, whole } from "../text.ts";
import { Button, Shortened } from "./controls.tsx";
import { Icon } from "./icons.tsx";
import { useStore } from "./view.ts";

/** Where verdicts are kept, and whether they have got there. */
export function Footer() {
  const { verdicts, link, overview, readOnly } = useStore();
  return (
    <div class="ow-footer">
      <span data-figure="columns">
        <b>{whole(overview.screened)}</b> {plural(overview.screened, overview.columnNoun)} screened
      </span>
      <span data-figure="reviewed">
        <b>{whole(verdicts.review.value?.reviewed ?? 0)}</b> reviewed
      </span>
      {!readOnly && (
        <span class="ow-saved" role="status">
          <Saved />
        </span>
      )}
      <span class="ow-last ow-tip">
        {link.health.value === "waiting" ? "Working…" : "Drag in any plot to select"}
      </span>
    </div>
  );
}

function Saved() {
  const { verdicts, decisions, queue, overview } = useStore();
  const review = verdicts.review.value;
  const { waiting } = decisions.drafts;
  const left = waiting.filter((item) => item !== queue.current.value);
  const some = !!review?.reviewed || review?.canUndo;
  if (verdicts.unsaved.value.length > 0) return <>Not saved yet…</>;
  if (left.length > 0) {
    return (
      <>
        <Icon name="warning" />
        Not saved: what you typed on {counted(left.length, overview.noun)}
        <Button look="link" onClick={() => queue.goTo(left[0], decisions.drafts.of(left[0]).whole)}>
          Show
        </Button>
      </>
    );
  }
  if (waiting.length > 0) {
    if (decisions.draft.value) return <>Enter saves this value</>;
    const ruled = verdicts.isMine(waiting[0]);
    return <>{ruled ? "Enter saves this note" : "This note will be saved with your verdict"}</>;
  }
  return (
    <>
      {some && <Icon name="tick" />}
      {some ? "Saved in" : "Verdicts will be saved in"}{" "}
      <code>
        <Shortened text={review?.path ?? ""} />
      </code>
    </>
  );
}
