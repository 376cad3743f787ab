/** Arrays travel beside the JSON as binary buffers; `outlier_widget/views/wire.py` packs them. */

const ARRAYS = {
  uint8: Uint8Array,
  uint32: Uint32Array,
  int32: Int32Array,
  float32: Float32Array,
  float64: Float64Array,
};

export function decode(value: unknown, buffers: ArrayBufferView[]): unknown {
  if (value === null || typeof value !== "object") return value;
  if (Array.isArray(value)) return value.map((entry) => decode(entry, buffers));
  if ("$float" in value) return Number(value.$float);
  if ("$buffer" in value && "dtype" in value) {
    const { buffer, byteOffset, byteLength } = buffers[value.$buffer as number];
    // A copy, because the buffer may start at an offset that the element size does not divide.
    const own = (buffer as ArrayBuffer).slice(byteOffset, byteOffset + byteLength);
    return new ARRAYS[value.dtype as keyof typeof ARRAYS](own);
  }
  return Object.fromEntries(
    Object.entries(value).map(([key, entry]) => [key, decode(entry, buffers)]),
  );
}

/** The bytes of `parts` in order, cut again into buffers of the given sizes. */
export function joined(parts: ArrayBufferView[], sizes: number[]): Uint8Array[] {
  const bytes = new Uint8Array(sizes.reduce((sum, size) => sum + size, 0));
  let at = 0;
  for (const { buffer, byteOffset, byteLength } of parts) {
    bytes.set(new Uint8Array(buffer, byteOffset, byteLength), at);
    at += byteLength;
  }
  at = 0;
  return sizes.map((size) => {
    at += size;
    return bytes.subarray(at - size, at);
  });
}

/** One bit an item, lowest bit first. */
export function packBits(items: Uint32Array, size: number): Uint8Array {
  const bits = new Uint8Array(Math.ceil(size / 8));
  for (let i = 0; i < items.length; i++) bits[items[i] >>> 3] |= 1 << (items[i] & 7);
  return bits;
}
