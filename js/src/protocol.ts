/**
 * Everything the views ask of the kernel; `outlier_widget/widget/requests/` is the other end.
 * An item is an index into the per-item arrays. Row numbers and ids are only ever shown.
 */

import type { GalleryRequests } from "./protocol/gallery.ts";
import type { PlotRequests } from "./protocol/plots.ts";
import type { ReviewRequests } from "./protocol/review.ts";
import type { SettingRequests } from "./protocol/settings.ts";

export * from "./protocol/common.ts";
export * from "./protocol/evidence.ts";
export * from "./protocol/gallery.ts";
export * from "./protocol/plots.ts";
export * from "./protocol/review.ts";
export * from "./protocol/settings.ts";

/** Each kind of request, with its parameters and its reply. */
export interface Requests extends GalleryRequests, PlotRequests, ReviewRequests, SettingRequests {}

export type Kind = keyof Requests;
export type Params<K extends Kind> = Requests[K][0];
export type Reply<K extends Kind> = Requests[K][1];

/** What the kernel says unasked: a part changed, or it is gone. */
export type Notice = "screening" | "review" | "selection" | "closed" | "lost";

/** Slow work under way. `share` is null where it has no steps to count. */
export interface Work {
  title: string;
  share: number | null;
}

/** The one door to the kernel. The offline report stands in for it with embedded data. */
export interface Kernel {
  request<K extends Kind>(kind: K, params: Params<K>): Promise<Reply<K>>;
  /** Returns the function that stops listening. */
  listen(listener: (notice: Notice) => void): () => void;
  /** Hears the status of slow work that this page waits for, and null at its end. */
  watch?(listener: (work: Work | null) => void): () => void;
  /** Gives up slow work. Its request fails with an "AbortError". */
  cancel?(): void;
}
