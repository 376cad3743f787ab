import { useEffect, useState } from "preact/hooks";
import type { ReviewState } from "../protocol.ts";
import { Flag } from "../state/screened.ts";
import { plural, whole } from "../text.ts";
import { Button } from "./controls.tsx";
import { ExportMenu } from "./ExportMenu.tsx";
import { ColumnsMenu, FencesMenu, MethodsMenu } from "./menus.tsx";
import { FlagMark } from "./symbols.tsx";
import { useView } from "./view.ts";

export function Header({ root }: { root: HTMLElement }) {
  const view = useView();
  const { overview, verdicts, readOnly, canConfigure } = view.store;
  const { decisions, decided } = verdicts.review.value as ReviewState;
  const figures: [string, number, string, number?][] = [
    ["total", overview.total, plural(overview.total, overview.noun)],
    ["flagged", overview.flagged, "flagged", Flag.flagged],
    ["strong", overview.strong, "strong", Flag.strong],
    ["decisions", decisions, plural(decisions, "decision")],
    ["made", decided, "made"],
  ];
  return (
    <div class="ow-header">
      <div class="ow-figures">
        {figures.map(([name, count, words, flag]) => (
          <span key={name} data-figure={name}>
            {flag && <FlagMark flag={flag} />}
            <b>{whole(count)}</b> {words}
          </span>
        ))}
      </div>
      <div class="ow-menus">
        {canConfigure && overview.columns.length > 0 && <FencesMenu />}
        {canConfigure && <MethodsMenu />}
        {canConfigure && overview.switchable && <ColumnsMenu />}
        <Button pressed={view.drawer.value === "progress"} onClick={() => view.toggle("progress")}>
          Progress
        </Button>
        {!readOnly && <ExportMenu />}
        <FullScreen root={root} />
      </div>
    </div>
  );
}

function FullScreen({ root }: { root: HTMLElement }) {
  const [on, setOn] = useState(false);
  const { link } = useView().store;
  useEffect(() => {
    const follow = () => setOn(root.matches(":fullscreen"));
    root.addEventListener("fullscreenchange", follow);
    return () => root.removeEventListener("fullscreenchange", follow);
  }, [root]);
  return (
    <Button
      icon={on ? "shrink" : "expand"}
      title={
        document.fullscreenEnabled ? "Full screen" : "Full screen: this page does not allow it"
      }
      pressed={on}
      disabled={!document.fullscreenEnabled}
      onClick={() => (on ? document.exitFullscreen() : root.requestFullscreen()).catch(link.report)}
    />
  );
}
