import { useState } from "preact/hooks";
import type { ExportFormat } from "../protocol.ts";
import { px, whole } from "../text.ts";
import { matching } from "./BoxPlots.tsx";
import { Button, Check, Field, Menu, Search, Select } from "./controls.tsx";
import { RuleKind } from "./RuleControls.tsx";
import { Scroller } from "./Scroller.tsx";
import { useStore, useView } from "./view.ts";

const EXPORTS: [ExportFormat, string][] = [
  ["csv", "Audit table (CSV)"],
  ["xlsx", "Audit table (Excel)"],
  ["parquet", "Audit table (Parquet)"],
  ["html", "Report (one HTML file)"],
];
const SWITCH_HEIGHT = 26;

export function MethodsMenu() {
  const view = useView();
  const { store } = view;
  const { overview, verdicts } = store;
  const asked = store.screened.asked.value;
  const chosen =
    asked.methods ?? overview.methods.filter((method) => method.chosen).map(({ name }) => name);
  const choose = (name: string, on: boolean) =>
    store.configure({ methods: on ? [...chosen, name] : chosen.filter((each) => each !== name) });
  return (
    <Menu label="Methods">
      {overview.methods.map(({ name, label, count, skipped }) => (
        <div key={name}>
          <Check checked={chosen.includes(name)} onChange={(on) => choose(name, on)}>
            {label}
            {count !== null && <span class="ow-muted ow-last">{whole(count)}</span>}
          </Check>
          {skipped && <div class="ow-hint">Did not run: {skipped}</div>}
        </div>
      ))}
      <hr />

      <Field label="Flag by">
        <Select
          label="Flag rule"
          value={asked.flagRule ?? overview.flagRule}
          choices={overview.flagRules}
          onChange={(flagRule) => store.configure({ flagRule })}
        />
      </Field>
      <Field label="Fences">
        <RuleKind
          rule={store.rule}
          none={overview.kind === "images" ? "No fences" : undefined}
          onChange={(rule) => store.configure({ rule })}
        />
      </Field>
      {overview.transforms.length > 0 && (
        <Field label="Skewed columns">
          <Select
            label="Transform"
            value={asked.transform ?? overview.transform}
            choices={overview.transforms}
            onChange={(transform) => store.configure({ transform })}
          />
        </Field>
      )}
      {overview.byClass !== null && (
        <Check
          checked={asked.byClass ?? overview.byClass}
          onChange={(byClass) => store.configure({ byClass })}
        >
          Screen each class against itself
        </Check>
      )}
      <Check checked={!!verdicts.review.value?.learn} onChange={(on) => verdicts.setLearning(on)}>
        The queue learns from verdicts
      </Check>
      <hr />
      <Button look="entry" onClick={() => view.toggle("comparison")}>
        Compare the methods…
      </Button>
    </Menu>
  );
}

export function ColumnsMenu() {
  return (
    <Menu label="Columns">
      <ColumnSwitches />
    </Menu>
  );
}

function ColumnSwitches() {
  const store = useStore();
  const [query, setQuery] = useState("");
  const columns = matching(store.replies.switches({}) ?? [], query);
  const screened = new Set(store.overview.columns.map(({ name }) => name));
  const asked = new Map(Object.entries(store.screened.asked.value.columns ?? {}));
  return (
    <>
      <Search label="Find a column to switch" value={query} onInput={setQuery} />
      <div class="ow-switches" style={{ height: px(Math.min(10, columns.length) * SWITCH_HEIGHT) }}>
        <Scroller count={columns.length} lineHeight={SWITCH_HEIGHT} resetKey={query}>
          {({ lines }) =>
            lines.map((line) => {
              const { name, usable, note } = columns[line];
              return (
                <Check
                  key={name}
                  title={note ? `${name}: ${note}` : name}
                  checked={asked.get(name) ?? screened.has(name)}
                  disabled={!usable}
                  onChange={(on) => store.configure({ columns: { [name]: on } })}
                >
                  <span>{name}</span>
                  <span class="ow-muted ow-last">{note}</span>
                </Check>
              );
            })
          }
        </Scroller>
      </div>
    </>
  );
}

export function ExportMenu() {
  const view = useView();
  const { link } = view.store;
  const download = (format: ExportFormat) =>
    link.ask("export", { format }).then(({ name, bytes }) => {
      const href = URL.createObjectURL(new Blob([bytes]));
      Object.assign(document.createElement("a"), { href, download: name }).click();
      URL.revokeObjectURL(href);
    }, link.report);
  return (
    <Menu label="Export">
      {EXPORTS.map(([format, label]) => (
        <Button key={format} look="entry" onClick={() => download(format)}>
          {label}
        </Button>
      ))}
      <hr />
      <Button look="entry" onClick={() => view.toggle("repair")}>
        Repair and rescan…
      </Button>
      <Button look="entry" onClick={() => view.toggle("python")}>
        Python line for these settings…
      </Button>
    </Menu>
  );
}
