// The browser's storage, which a visitor may have forbidden or filled. Nothing depends on it.

/** @type {(kind: "localStorage" | "sessionStorage", key: string) => string | null} */
export function recall(kind, key) {
  try {
    return window[kind].getItem(`evloop-${key}`);
  } catch {
    return null;
  }
}

/** @type {(kind: "localStorage" | "sessionStorage", key: string, value: string) => void} */
export function remember(kind, key, value) {
  try {
    window[kind].setItem(`evloop-${key}`, value);
  } catch {
    // It then lasts as long as the page.
  }
}
