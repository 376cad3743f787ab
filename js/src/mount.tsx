import { render } from "preact";
import type { Kernel } from "./protocol.ts";
import { Store, type StoreOptions } from "./state/store.ts";
import { App } from "./views/App.tsx";

/** Shows a store in an element, and returns the function that takes it away. */
export function show(el: HTMLElement, store: Store): () => void {
  render(<App store={store} host={el} />, el);
  return () => render(null, el);
}

/** Shows the linked views on a page of their own. */
export function mount(el: HTMLElement, kernel: Kernel, options: StoreOptions): void {
  show(el, new Store(kernel, options));
}
