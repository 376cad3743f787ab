/** The inspector as `outlier-widget open` serves it; see `outlier_widget/cli/inspector.py`. */

import { type Channel, CommKernel, type Message } from "./comm.ts";
import { mount } from "./mount.tsx";

/** A message is a text frame that says how many binary frames follow it. */
function channelOver(socket: WebSocket): Channel {
  const handlers = new Map<string, (...message: [Message, DataView[]]) => void>();
  let head: { content: Message; buffers: number };
  let buffers: DataView[] = [];
  socket.binaryType = "arraybuffer";
  socket.onmessage = ({ data }) => {
    if (typeof data === "string") [head, buffers] = [JSON.parse(data), []];
    else buffers.push(new DataView(data));
    if (buffers.length === head.buffers) handlers.get("msg:custom")?.(head.content, buffers);
  };
  socket.onclose = () => handlers.get("comm:close")?.({ notice: "lost" }, []);
  return {
    on: (event, handler) => handlers.set(event, handler),
    send(content, _, parts) {
      if (socket.readyState !== WebSocket.OPEN) throw new Error("The connection is closed.");
      socket.send(JSON.stringify({ content, buffers: parts.length }));
      for (const part of parts) socket.send(part);
    },
  };
}

const socket = new WebSocket(`ws://${location.host}/messages${location.search}`);
const kernel = new CommKernel(channelOver(socket));
const start = () => {
  listening.abort();
  mount(document.body, kernel, { readOnly: false, standalone: true });
};
const listening = new AbortController();
for (const event of ["open", "close"]) socket.addEventListener(event, start, listening);
