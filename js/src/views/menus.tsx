import { useState } from "preact/hooks";
import { px, whole } from "../text.ts";
import { matching } from "./BoxPlots.tsx";
import { Button, Check, Field, Menu, Search, Select, Shortened } from "./controls.tsx";
import { RuleKind, RuleNumbers } from "./RuleControls.tsx";
import { Scroller } from "./Scroller.tsx";
import { useStore, useView } from "./view.ts";

const SWITCH_HEIGHT = 26;
const IQR_RULE = { kind: "quantile_range", tail: 0.25, k: 1.5, lower: null, upper: null };

export function FencesMenu() {
  const store = useStore();
  const { rule } = store;
  const isIqr = (["kind", "tail", "k"] as const).every((key) => rule?.[key] === IQR_RULE[key]);
  return (
    <Menu label="Fences">
      <div class="ow-stack ow-fences">
        <RuleKind rule={rule} none="No fences" onChange={(rule) => store.configure({ rule })} />
        {rule && <RuleNumbers rule={rule} onChange={(rule) => store.configure({ rule })} />}
        <Button
          look="outlined"
          title="The box plot's own rule: tail 0.25 and Q 1.5"
          pressed={isIqr}
          onClick={() => store.configure({ rule: isIqr ? store.overview.rules[0].rule : IQR_RULE })}
        >
          1.5 × IQR
        </Button>
      </div>
    </Menu>
  );
}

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
      <GroupChoice />
      <Check checked={!!verdicts.review.value?.learn} onChange={(on) => verdicts.set("learn", on)}>
        The queue learns from verdicts
      </Check>
      <hr />
      <Button look="entry" onClick={() => view.toggle("comparison")}>
        Compare the methods…
      </Button>
    </Menu>
  );
}

function GroupChoice() {
  const store = useStore();
  const by = store.screened.asked.value.by ?? store.overview.by;
  const offered = (store.replies.groupings({}) ?? []).map((name) => [name]);
  const choices = new Map(
    [[], by, ...offered].map((names) => [JSON.stringify(names), names.join(" and ") || "All"]),
  );
  if (choices.size === 1) return null;
  return (
    <Field label="Screen within">
      <Select
        label="Screen within"
        value={JSON.stringify(by)}
        choices={[...choices].map(([name, label]) => ({ name, label }))}
        onChange={(names) => store.configure({ by: JSON.parse(names) })}
      />
    </Field>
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
  const asked = new Map(Object.entries(store.screened.asked.value.columns ?? {}));
  return (
    <>
      <Search label="Find a column to switch" value={query} onInput={setQuery} />
      <div class="ow-switches" style={{ height: px(Math.min(10, columns.length) * SWITCH_HEIGHT) }}>
        <Scroller count={columns.length} lineHeight={SWITCH_HEIGHT} resetKey={query}>
          {({ lines }) =>
            lines.map((line) => {
              const { name, on, usable, note } = columns[line];
              return (
                <Check
                  key={name}
                  title={note ? `${name}: ${note}` : name}
                  checked={asked.get(name) ?? on}
                  disabled={!usable}
                  onChange={(on) => store.configure({ columns: { [name]: on } })}
                >
                  <Shortened text={name} />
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
