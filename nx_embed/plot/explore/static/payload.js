// Decodes the graph that payload.py encodes.

const ARRAY_TYPES = {
  uint8: Uint8Array,
  uint16: Uint16Array,
  uint32: Uint32Array,
  float32: Float32Array,
  float64: Float64Array,
};

/** Decode base64 of a zlib stream: the JSON's byte length as uint32, the JSON, and the arrays. */
export async function decodePayload(base64) {
  const binary = atob(base64);
  const bytes = new Uint8Array(binary.length);
  for (let index = 0; index < bytes.length; index++) bytes[index] = binary.charCodeAt(index);
  const stream = new Response(bytes).body.pipeThrough(new DecompressionStream("deflate"));
  const buffer = await new Response(stream).arrayBuffer();
  const jsonLength = new DataView(buffer).getUint32(0, true);
  const graph = JSON.parse(new TextDecoder().decode(new Uint8Array(buffer, 4, jsonLength)));
  return resolveArrays(graph, buffer, 4 + jsonLength);
}

/** Replace each `{dtype, offset, length}` in nested objects by a view of `buffer`. */
function resolveArrays(value, buffer, baseOffset) {
  if (value?.constructor !== Object) return value;
  if (value.dtype)
    return new ARRAY_TYPES[value.dtype](buffer, baseOffset + value.offset, value.length);
  return Object.fromEntries(
    Object.entries(value).map(([key, item]) => [key, resolveArrays(item, buffer, baseOffset)]),
  );
}
