import js from "@eslint/js";
import globals from "globals";

export default [
  // The recorded programs must stay exactly as Node ran them.
  { ignores: ["target/", "benches/races/", "tests/cases/", "tests/hunt/cases/", "tests/javascript/", "tests/typescript/", "tests/released/", "playground/examples/"] },
  js.configs.recommended,
  {
    files: ["**/*.js", "**/*.cjs"],
    ignores: ["src/trace/viewer/**", "playground/**"],
    languageOptions: { sourceType: "commonjs", globals: globals.node },
    rules: { eqeqeq: "error", "prefer-const": "error" },
  },
  {
    files: ["src/trace/viewer/*.js", "playground/bridge.js"],
    languageOptions: { sourceType: "script", globals: globals.browser },
    rules: { eqeqeq: "error", "prefer-const": "error" },
  },
  {
    files: ["playground/src/*.js"],
    languageOptions: { globals: { ...globals.browser, GALLERY: "readonly" } },
    rules: { eqeqeq: "error", "prefer-const": "error" },
  },
  { files: ["playground/build.mjs"], languageOptions: { globals: globals.node } },
  {
    // Some of its functions run in the page.
    files: ["tests/{npm,playground,promises,support,viewer,wasm}/*.mjs"],
    languageOptions: { globals: { ...globals.node, ...globals.browser } },
  },
  {
    files: ["src/el/convert/*.js"],
    // Converted programs run on Node 10, and they are what uses the top-level names.
    languageOptions: { ecmaVersion: 2018, sourceType: "script" },
    rules: { "no-unused-vars": ["error", { vars: "local" }] },
  },
];
