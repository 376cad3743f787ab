import { keyName } from "../keyboard.ts";
import { Button } from "./controls.tsx";
import { acceptFix, blankCell } from "./queue/fixes.ts";
import { useView, type View } from "./view.ts";

interface Shortcut {
  key: string;
  words: string;
  act(view: View, root: HTMLElement): void;
  /** Whether it changes verdicts, which a held key must not do again and again. */
  rules?: boolean;
  forPictures?: boolean;
}

const typeInto = (label: string) => (_: View, root: HTMLElement) => {
  const input = root.querySelector<HTMLInputElement>(`input[aria-label="${label}"]`);
  input?.focus({ preventScroll: true });
  input?.select();
};

const SHORTCUTS: Shortcut[] = [
  { key: "T", words: "True outlier", rules: true, act: (v) => v.store.decisions.rule("outlier") },
  { key: "F", words: "False alarm", rules: true, act: (v) => v.store.decisions.rule("normal") },
  { key: "U", words: "Unsure", rules: true, act: (v) => v.store.decisions.rule("unsure") },
  { key: "C", words: "Correct to the value shown", rules: true, act: (v) => acceptFix(v.store) },
  { key: "Delete", words: "Blank the cell", rules: true, act: (v) => blankCell(v.store) },
  { key: "E", words: "Type the right value", rules: true, act: typeInto("Right value") },
  { key: "N", words: "Type a note", rules: true, act: typeInto("Note") },
  { key: "L", words: "Look inside a pattern", act: (v) => v.store.lookInside() },
  { key: "/", words: "Find by id", act: typeInto("Find by id") },
  { key: "J", words: "Next item", act: (v) => v.store.queue.forward() },
  { key: "K", words: "Previous item", act: (v) => v.store.queue.back() },
  { key: "Z", words: "Undo", rules: true, act: (v) => v.store.decisions.step("undo") },
  { key: "Shift+Z", words: "Redo", rules: true, act: (v) => v.store.decisions.step("redo") },
  {
    key: "V",
    words: "View the picture large",
    forPictures: true,
    act(view) {
      if (view.enlarged.value) view.enlarged.value = null;
      else view.enlarge();
    },
  },
  {
    key: "Escape",
    words: "Clear the selection",
    act(view) {
      if (view.showKeys.value) view.showKeys.value = false;
      else if (view.enlarged.value) view.enlarged.value = null;
      else view.store.selection.clear();
    },
  },
  { key: "?", words: "This list", act: (v) => v.toggleKeys() },
];

const GESTURES = [
  ["Drag", "Select in any plot"],
  ["Shift+drag", "Add to the selection"],
  ["Alt+drag", "Take from the selection"],
  ["Ctrl+wheel", "Zoom"],
  ["Double-click", "Reset a zoom, or edit a cell"],
];

/** Acts on the widget's keys, and keeps plain keys from the notebook, where X would cut the cell. */
export function handleKey(event: KeyboardEvent, view: View, root: HTMLElement): void {
  const { key } = event;
  const target = event.target as HTMLElement;
  const typing = target.matches("[type=text], [type=search], [type=number]");
  const chord = event.ctrlKey || event.metaKey || event.altKey;
  if (chord || (key === "Enter" && event.shiftKey)) return;
  event.stopPropagation();
  if (typing) {
    if (key === "Escape" || key === "Enter") {
      root.focus({ preventScroll: true });
    }
    return;
  }
  const name = keyName(event);
  const shortcut =
    SHORTCUTS.find((each) => event.shiftKey && each.key === `Shift+${name}`) ??
    SHORTCUTS.find((each) => each.key === name);
  if (!shortcut || !view.store.ready.value) return;
  event.preventDefault();
  // What has the focus may be about to go, and the notebook would then get the next key.
  root.focus({ preventScroll: true });
  if (!(shortcut.rules && event.repeat)) shortcut.act(view, root);
}

export function KeyList() {
  const view = useView();
  if (!view.showKeys.value) return null;
  const keys = SHORTCUTS.filter(
    ({ rules, forPictures }) =>
      !(rules && view.store.readOnly) && (!forPictures || view.store.overview.pictures),
  );
  return (
    <div class="ow-popover ow-keys" role="dialog" aria-label="Keys">
      <div class="ow-spread">
        <b>Keys and mouse</b>
        <Button icon="cross" title="Close" onClick={() => view.toggleKeys()} />
      </div>
      {[...keys.map(({ key, words }) => [key, words]), ...GESTURES].map(([key, words]) => (
        <div key={key} class="ow-spread">
          {words} <kbd class="ow-last">{key}</kbd>
        </div>
      ))}
    </div>
  );
}
