import { Icon } from "./icons.tsx";
import { useStore } from "./view.ts";

/** Where verdicts are kept, and whether they have got there. */
export function Footer() {
  const { verdicts, link, readOnly } = useStore();
  const review = verdicts.review.value;
  const saving = verdicts.unsaved.value.length > 0;
  const some = !!review?.reviewed || review?.canUndo;
  return (
    <div class="ow-footer">
      {!readOnly && (
        <span class="ow-saved" role="status" title={review?.path}>
          {saving ? (
            "Not saved yet…"
          ) : (
            <>
              {some && <Icon name="tick" />}
              {some ? "Saved in" : "Verdicts will be saved in"} <code>{review?.path}</code>
            </>
          )}
        </span>
      )}
      <span class="ow-last">
        {link.health.value === "waiting" ? "Working…" : "Drag in any plot to select"}
      </span>
    </div>
  );
}
