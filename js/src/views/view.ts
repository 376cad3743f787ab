import { computed, signal } from "@preact/signals";
import { createContext, type RefObject } from "preact";
import { useContext, useLayoutEffect, useRef, useState } from "preact/hooks";
import type { Palette } from "../plot/palette.ts";
import type { Range } from "../plot/ruler.ts";
import type { Span, Stage } from "../protocol.ts";
import type { Store } from "../state/store.ts";

export type Tool = "rectangle" | "lasso" | "zoom";
export type Drawer = { column: string } | "comparison" | "progress" | "repair" | "python";

/** What belongs to one showing of the widget; a widget shown twice has two of these. */
export class View {
  readonly store: Store;
  readonly palette = signal<Palette>({} as Palette);
  readonly pixelRatio = signal(devicePixelRatio);
  readonly tool = signal<Tool>("rectangle");
  readonly drawer = signal<Drawer | null>(null);
  /** The large plot, once one has been chosen. */
  readonly stage = signal<Stage | null>(null);
  /** The biplot's axes and the column that colours it, which outlast a change of tab. */
  readonly axes = signal<string[]>([]);
  readonly colourBy = signal("");
  /** The large view of the current picture, or of another `item` while the queue stays `at` one. */
  readonly enlarged = signal<{ item?: number; at?: number | null } | null>(null);
  readonly showKeys = signal(false);
  /** The zoomed range of each axis that has one, by the axis's key. */
  readonly zooms = signal<Record<string, Range>>({});
  /** `x` and `y` are in the window's coordinates. */
  readonly hover = signal<{ item: number; column?: string; x: number; y: number } | null>(null);

  readonly openColumn = computed(() => {
    const drawer = this.drawer.value;
    const name = typeof drawer === "object" ? drawer?.column : undefined;
    return this.store.overview.columns.find((column) => column.name === name);
  });

  constructor(store: Store) {
    this.store = store;
  }

  zoom(ranges: Record<string, Range>): void {
    this.zooms.value = { ...this.zooms.value, ...ranges };
  }

  enlarge(item?: number): void {
    this.enlarged.value = { item, at: this.store.queue.current.peek() };
  }

  toggleKeys(): void {
    this.showKeys.value = !this.showKeys.value;
  }

  toggle(drawer: Drawer): void {
    const same = JSON.stringify(drawer) === JSON.stringify(this.drawer.value);
    this.drawer.value = same ? null : drawer;
  }
}

/** A zoom is a range of drawn values, so it holds only while their scale does. */
export function zoomKey(place: string, { label, scale, centre }: Span): string {
  return JSON.stringify([place, label, scale, centre]);
}

export const ViewContext = createContext<View | null>(null);
export const useView = () => useContext(ViewContext) as View;
export const useStore = () => useView().store;

/** The inner size of an element, kept up to date. It is 0 by 0 until the element is laid out. */
export function useSize<E extends HTMLElement>(): [RefObject<E | null>, number, number] {
  const ref = useRef<E>(null);
  const [size, setSize] = useState([0, 0]);
  useLayoutEffect(() => {
    const element = ref.current as E;
    const measure = () => {
      const { clientWidth: width, clientHeight: height } = element;
      // A cell scrolled out of view has no size; keeping the last one saves drawing afresh.
      if (width) setSize((old) => (old[0] === width && old[1] === height ? old : [width, height]));
    };
    const observer = new ResizeObserver(measure);
    observer.observe(element);
    measure();
    return () => observer.disconnect();
  }, []);
  return [ref, size[0], size[1]];
}
