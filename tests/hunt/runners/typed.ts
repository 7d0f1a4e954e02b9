import assert from "node:assert";
import { stat } from "node:fs";
import { test } from "node:test";

interface State {
  isLoaded: boolean;
}

test("loads in time", async () => {
  const state: State = { isLoaded: false };
  stat(".", () => (state.isLoaded = true));
  await new Promise((resolve) => setTimeout(resolve, 25));
  assert(state.isLoaded, "the file was not loaded");
});
