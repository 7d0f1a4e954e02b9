import js from "@eslint/js";
import globals from "globals";

export default [
  // The recorded programs must stay exactly as Node ran them.
  { ignores: ["target/", "tests/cases/", "tests/javascript/"] },
  js.configs.recommended,
  {
    files: ["**/*.js", "**/*.cjs"],
    ignores: ["src/trace/viewer/"],
    languageOptions: { sourceType: "commonjs", globals: globals.node },
    rules: { eqeqeq: "error", "prefer-const": "error" },
  },
  {
    files: ["src/trace/viewer/*.js"],
    languageOptions: { sourceType: "script", globals: globals.browser },
    rules: { eqeqeq: "error", "prefer-const": "error" },
  },
  {
    // Some of its functions run in the page.
    files: ["tests/viewer/*.mjs"],
    languageOptions: { globals: { ...globals.node, ...globals.browser } },
  },
  {
    files: ["src/convert/helpers.js"],
    // Converted programs run on Node 10, and they are what uses the top-level names.
    languageOptions: { ecmaVersion: 2018, sourceType: "script" },
    rules: { "no-unused-vars": ["error", { vars: "local" }] },
  },
];
