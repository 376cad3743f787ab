import type { AnyModel } from "@anywidget/types";
import { CommKernel } from "./comm.ts";
import { show } from "./mount.tsx";
import { Store } from "./state/store.ts";

/**
 * Returns the function that shows a view of this model. The views share a store, which lives only
 * while one of them is on the page.
 */
export default function createWidget(model: AnyModel): (el: HTMLElement) => () => void {
  const kernel = new CommKernel(model);
  let store: Store | null = null;
  let views = 0;
  return (el) => {
    store ??= new Store(kernel, { readOnly: false, summary: model.get("_summary") });
    views += 1;
    const remove = show(el, store);
    return () => {
      remove();
      views -= 1;
      if (views > 0) return;
      store?.dispose();
      store = null;
    };
  };
}
