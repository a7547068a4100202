import js from "@eslint/js";
import globals from "globals";

export default [
  js.configs.recommended,
  { files: ["crates/server/page/**/*.js"], languageOptions: { globals: globals.browser } },
  // The page's tests run in Node, and send functions to the browser.
  {
    files: ["crates/sayso/tests/page/**/*.mjs"],
    languageOptions: { globals: { ...globals.node, ...globals.browser } },
  },
];
