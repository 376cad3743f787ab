import type { Rule } from "../protocol.ts";
import { Flag } from "../state/screened.ts";
import { whole } from "../text.ts";
import { Button } from "./controls.tsx";
import { ColumnsMenu, ExportMenu, MethodsMenu } from "./menus.tsx";
import { DEFAULT_RULE, IQR_RULE, RuleNumbers } from "./RuleControls.tsx";
import { FlagMark } from "./symbols.tsx";
import { useView } from "./view.ts";

export function Header() {
  const view = useView();
  const { store } = view;
  const { overview, verdicts, readOnly, canConfigure, rule } = store;
  const isIqr = (["kind", "tail", "k"] as const).every((key) => rule?.[key] === IQR_RULE[key]);
  const setRule = (next: Rule | null) => store.configure({ rule: next });
  const plural = (count: number, noun: string) => (count === 1 ? noun : `${noun}s`);
  const columnNoun = overview.kind === "table" ? "column" : "statistic";
  const figures: [string, number, string, number?][] = [
    ["total", overview.total, plural(overview.total, overview.noun)],
    ["columns", overview.columns.length, plural(overview.columns.length, columnNoun)],
    ["flagged", overview.flagged, "flagged", Flag.flagged],
    ["strong", overview.strong, "strong", Flag.strong],
    ["reviewed", verdicts.review.value?.reviewed ?? 0, "reviewed"],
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
      {canConfigure && rule && (
        <div class="ow-sliders">
          <RuleNumbers rule={rule} onChange={setRule} />
          <Button
            look="outlined"
            title="The box plot's own rule: tail 0.25 and Q 1.5"
            pressed={isIqr}
            onClick={() => setRule(isIqr ? DEFAULT_RULE : IQR_RULE)}
          >
            1.5 × IQR
          </Button>
        </div>
      )}
      <div class="ow-menus">
        {canConfigure && <MethodsMenu />}
        {canConfigure && overview.kind === "table" && <ColumnsMenu />}
        <Button pressed={view.drawer.value === "progress"} onClick={() => view.toggle("progress")}>
          Progress
        </Button>
        {!readOnly && <ExportMenu />}
      </div>
    </div>
  );
}
