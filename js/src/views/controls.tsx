import type { ComponentChildren } from "preact";
import { useEffect, useLayoutEffect, useRef, useState } from "preact/hooks";
import { type Choice, LONGEST_TEXT } from "../protocol.ts";
import { Icon, type IconName } from "./icons.tsx";

const KEPT_ENDING = 10;
const POPOVER_MARGIN = 6;

interface Parent {
  children?: ComponentChildren;
}

interface PanelProps extends Parent {
  title: string;
  /** Shown instead of the title. */
  heading?: ComponentChildren;
  area: string;
  tools?: ComponentChildren;
  footer?: ComponentChildren;
}

/** What a panel that is one of several tabs is given. */
export interface Tabbed {
  heading: ComponentChildren;
}

export function Panel({ title, heading, area, tools, footer, children }: PanelProps) {
  return (
    <section class={`ow-panel ow-${area}`} aria-label={title}>
      <div class="ow-panel-head">
        <div class="ow-title">{heading ?? title}</div>
        {tools}
      </div>
      <div class="ow-panel-body">{children}</div>
      {footer && <div class="ow-panel-foot">{footer}</div>}
    </section>
  );
}

export function Empty({ children }: Parent) {
  return <div class="ow-empty">{children}</div>;
}

export function Bar({ share }: { share: number }) {
  return (
    <span class="ow-bar">
      <i style={{ width: `${100 * Math.min(1, Math.max(0, share || 0))}%` }} />
    </span>
  );
}

interface ButtonProps extends Parent {
  onClick(): void;
  icon?: IconName;
  /** The tooltip, and the name of a button that has only an icon. */
  title?: string;
  pressed?: boolean;
  disabled?: boolean;
  /** Whether the second click of a double-click is ignored. */
  once?: boolean;
  look?: "quiet" | "outlined" | "link" | "entry";
}

export function Button(props: ButtonProps) {
  const { onClick, icon, title, pressed, disabled, once, look = "quiet", children } = props;
  return (
    <button
      type="button"
      class={`ow-button ow-${look}`}
      aria-label={children ? undefined : title}
      aria-pressed={pressed}
      {...{ title, disabled }}
      onClick={(event) => (once && event.detail > 1) || onClick()}
    >
      {icon && <Icon name={icon} />}
      {children}
    </button>
  );
}

interface SelectProps {
  label: string;
  value: string;
  choices: Choice[];
  onChange(value: string): void;
}

export function Select({ label, value, choices, onChange }: SelectProps) {
  return (
    <span class="ow-select">
      <select
        aria-label={label}
        title={label}
        value={value}
        onChange={(event) => onChange(event.currentTarget.value)}
      >
        {choices.map((choice) => (
          <option key={choice.name} value={choice.name}>
            {choice.label}
          </option>
        ))}
      </select>
      <Icon name="down" />
    </span>
  );
}

interface CheckProps extends Parent {
  checked: boolean;
  disabled?: boolean;
  title?: string;
  onChange(checked: boolean): void;
}

export function Check({ checked, disabled, title, onChange, children }: CheckProps) {
  return (
    <label class="ow-check" title={title}>
      <input
        type="checkbox"
        {...{ checked, disabled }}
        onChange={(event) => onChange(event.currentTarget.checked)}
      />
      {children}
    </label>
  );
}

export function Search(props: { label: string; value: string; onInput(value: string): void }) {
  return (
    <label class="ow-search">
      <Icon name="search" />
      <input
        type="search"
        aria-label={props.label}
        placeholder={props.label}
        maxLength={LONGEST_TEXT}
        value={props.value}
        onInput={(event) => props.onInput(event.currentTarget.value)}
      />
    </label>
  );
}

const overflows = new ResizeObserver((entries) => {
  const holders = entries.map(({ target }) => target);
  // All are measured before any is changed, so that the page is laid out once.
  const cut = holders.map((each) => (each.firstChild as Element).scrollWidth > each.clientWidth);
  // A change of size within this callback would be reported as an error on the page.
  requestAnimationFrame(() => {
    for (const [at, each] of holders.entries()) each.toggleAttribute("data-cut", cut[at]);
  });
});

/** Text that gives way in its middle, since ids and names tend to differ at their ends. */
export function Shortened({ text }: { text: string }) {
  const ref = useRef<HTMLElement>(null);
  useLayoutEffect(() => {
    const holder = ref.current as HTMLElement;
    overflows.observe(holder);
    return () => overflows.unobserve(holder);
  }, [text]);
  const letters = [...text];
  const ending = letters.slice(-Math.min(KEPT_ENDING, Math.ceil(letters.length / 3))).join("");
  return (
    <span class="ow-shortened" title={text} data-ending={ending} ref={ref}>
      <span>{text}</span>
    </span>
  );
}

interface TabsProps<T> {
  /** Each tab's name, and the count beside it if it has one. */
  tabs: [T, string?][];
  chosen: T;
  onChoose(tab: T): void;
}

export function Tabs<T extends string>({ tabs, chosen, onChoose }: TabsProps<T>) {
  return (
    <div class="ow-tabs" role="tablist">
      {tabs.map(([name, count]) => (
        <button
          type="button"
          role="tab"
          key={name}
          aria-selected={name === chosen}
          onClick={() => onChoose(name)}
        >
          {name} {count && <span>{count}</span>}
        </button>
      ))}
    </div>
  );
}

export function Field({ label, children }: Parent & { label: string }) {
  return (
    <div class="ow-field">
      <span>{label}</span>
      {children}
    </div>
  );
}

/** Moves a popover sideways, and limits its height, so that the widget's edge cuts nothing off. */
function keepInside(popover?: HTMLElement | null): void {
  const frame = popover?.closest(".outlier-widget")?.getBoundingClientRect();
  if (!popover || !frame) return;
  popover.style.translate = "";
  const { left, top } = popover.getBoundingClientRect();
  popover.style.translate = `${Math.max(0, frame.left + POPOVER_MARGIN - left)}px`;
  popover.style.maxHeight = `${frame.bottom - POPOVER_MARGIN - top}px`;
}

/** A button with a popover. It closes on Escape, on a click outside, or on choosing an entry. */
export function Menu({ label, children }: Parent & { label: string }) {
  const [open, setOpen] = useState(false);
  const ref = useRef<HTMLDivElement>(null);
  useLayoutEffect(() => keepInside(ref.current?.querySelector(".ow-popover")));
  useEffect(() => {
    if (!open) return;
    const listening = new AbortController();
    const options = { capture: true, signal: listening.signal };
    const inside = (event: Event) => event.composedPath().includes(ref.current as EventTarget);
    const onEscape = (event: KeyboardEvent) => {
      if (event.key !== "Escape") return;
      event.stopPropagation();
      ref.current?.querySelector("button")?.focus();
      setOpen(false);
    };
    const onChoice = ({ target }: Event) =>
      (target as Element).closest(".ow-entry") && setOpen(false);
    window.addEventListener("pointerdown", (event) => inside(event) || setOpen(false), options);
    window.addEventListener("keydown", onEscape, options);
    ref.current?.addEventListener("click", onChoice, { signal: listening.signal });
    return () => listening.abort();
  }, [open]);
  return (
    <div class="ow-menu" ref={ref}>
      <button
        type="button"
        class="ow-button ow-quiet"
        aria-haspopup="dialog"
        aria-expanded={open}
        onClick={() => setOpen(!open)}
      >
        {label}
        <Icon name="down" />
      </button>
      {open && (
        <div class="ow-popover" role="dialog" aria-label={label}>
          {children}
        </div>
      )}
    </div>
  );
}
