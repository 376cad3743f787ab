import type { AnyWidget } from "@anywidget/types";
import type createWidget from "./widget.ts";

type Bundle = Promise<{ default: typeof createWidget }>;

// A page can never free a module, and the host loads one for each widget. So the host gets only
// this loader, and all widgets share one import of the real bundle.
const BUNDLES = Symbol.for("outlier-widget bundles");
const page = globalThis as { [BUNDLES]?: Map<string, Bundle> };
page[BUNDLES] ??= new Map();
const bundles = page[BUNDLES];

function load(source: string): Bundle {
  const bundle =
    bundles.get(source) ??
    import(URL.createObjectURL(new Blob([source], { type: "text/javascript" })));
  bundles.set(source, bundle);
  return bundle;
}

const loader: AnyWidget = () => {
  let created: Promise<ReturnType<typeof createWidget>>;
  return {
    initialize({ model }) {
      created = load(model.get("_bundle")).then((bundle) => bundle.default(model));
    },
    render: async ({ el }) => (await created)(el),
  };
};

export default loader;
