import type { AnyWidget } from "@anywidget/types";
import { CommKernel } from "./comm.ts";
import { show } from "./mount.tsx";
import type { Kernel } from "./protocol.ts";
import { Store } from "./state/store.ts";

/** The views of one widget share a store, which lives only while one of them is on the page. */
const widget: AnyWidget = () => {
  let kernel: Kernel;
  let store: Store | null = null;
  let views = 0;
  return {
    initialize({ model }) {
      kernel = new CommKernel(model);
    },
    render({ el, model }) {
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
    },
  };
};

export default widget;
