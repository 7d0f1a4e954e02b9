// Stands in for Node's `stream/web`, which `xz-decompress` requires even in a browser.
export const { ReadableStream } = globalThis;
