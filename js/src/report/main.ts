import { mount } from "../mount.tsx";
import { decode } from "../wire.ts";
import type { Embedded } from "./embedded.ts";
import { standIn } from "./kernel.ts";

const element = (id: string) => document.getElementById(id) as HTMLElement;
const bytesOf = (text: string) => Uint8Array.from(atob(text), (letter) => letter.charCodeAt(0));

const { payload, buffers } = JSON.parse(element("data").textContent);
const embedded = decode(payload, buffers.map(bytesOf)) as Embedded;
const views = element("views");
views.replaceChildren();
mount(views, standIn(embedded), { readOnly: true });
