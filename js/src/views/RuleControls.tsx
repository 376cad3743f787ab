import { useState } from "preact/hooks";
import type { Choice, Rule } from "../protocol.ts";
import { Select } from "./controls.tsx";
import { useStore } from "./view.ts";

interface KindProps {
  rule: Rule | null;
  /** What having no rule is called, where that is a choice. */
  none?: string;
  /** One pair of limits suits one column, but cannot suit them all. */
  oneColumn?: boolean;
  onChange(rule: Rule | null): void;
}

export function RuleKind({ rule, none, oneColumn, onChange }: KindProps) {
  const { rules } = useStore().overview;
  const ruleOf = (kind: string) => rules.find((each) => each.rule.kind === kind)?.rule ?? null;
  const choices: Choice[] = rules
    .map((each) => ({ name: each.rule.kind, label: each.label }))
    .filter(({ name }) => name !== "constant" || oneColumn || rule?.kind === name);
  if (rule && !ruleOf(rule.kind)) choices.unshift({ name: rule.kind, label: rule.kind });
  if (none) choices.unshift({ name: "", label: none });
  return (
    <Select
      label="Threshold"
      value={rule?.kind ?? ""}
      choices={choices}
      onChange={(kind) => onChange(ruleOf(kind))}
    />
  );
}

export function RuleNumbers({ rule, onChange }: { rule: Rule; onChange(rule: Rule): void }) {
  if (rule.kind === "constant") {
    return (["lower", "upper"] as const).map((side) => (
      <span class="ow-slider" key={side}>
        <span>{side === "lower" ? "Lower" : "Upper"}</span>
        <NumberBox
          label={`${side} limit`}
          value={rule[side]}
          wide
          onChange={(limit) => onChange({ ...rule, [side]: limit })}
        />
      </span>
    ));
  }
  return (
    <>
      {rule.tail !== null && (
        <Slider
          label="Tail"
          title="The fences are measured from this quantile and its mirror"
          range={[0.01, 0.45, 0.01]}
          value={rule.tail}
          onChange={(tail) => onChange({ ...rule, tail })}
        />
      )}
      {rule.k !== null && (
        <Slider
          label={rule.tail === null ? "k" : "Q"}
          title="How many spreads out the fences stand"
          range={[0.5, 10, 0.1]}
          value={rule.k}
          onChange={(k) => onChange({ ...rule, k })}
        />
      )}
    </>
  );
}

interface SliderProps {
  label: string;
  title: string;
  range: [number, number, number];
  value: number;
  onChange(value: number): void;
}

function Slider({ label, title, range: [min, max, step], value, onChange }: SliderProps) {
  const filled = Math.max(0, Math.min(1, (value - min) / (max - min)));
  return (
    <span class="ow-slider" title={title}>
      <span>{label}</span>
      <input
        type="range"
        aria-label={label}
        {...{ min, max, step, value }}
        style={{ "--filled": `${100 * filled}%` }}
        onInput={(event) => onChange(event.currentTarget.valueAsNumber)}
      />
      <NumberBox
        label={`${label} value`}
        value={value}
        onChange={(typed) => typed !== null && onChange(typed)}
      />
    </span>
  );
}

interface NumberProps {
  label: string;
  value: number | null;
  wide?: boolean;
  onChange(value: number | null): void;
}

function NumberBox({ label, value, wide, onChange }: NumberProps) {
  // What is being typed must outlive a render caused by something else.
  const [typing, setTyping] = useState<string | null>(null);
  return (
    <input
      type="number"
      step="any"
      class="ow-number"
      aria-label={label}
      data-wide={wide}
      value={typing ?? value ?? ""}
      onInput={(event) => setTyping(event.currentTarget.value)}
      onChange={({ currentTarget }) => {
        setTyping(null);
        onChange(currentTarget.value === "" ? null : currentTarget.valueAsNumber);
      }}
    />
  );
}
