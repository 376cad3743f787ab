import { Button } from "./controls.tsx";
import { useStore } from "./view.ts";

/** How far the kernel's slow work has come, and the way to stop it. */
export function Work() {
  const { link } = useStore();
  if (!link.work.value || link.gone) return null;
  const { title, share } = link.work.value;
  return (
    <div class="ow-work">
      {share === null ? `${title}…` : `${title}: ${Math.floor(100 * share)}%`}
      {share !== null && <progress aria-label={title} value={share} />}
      <Button look="link" onClick={() => link.cancel()}>
        Cancel
      </Button>
    </div>
  );
}
