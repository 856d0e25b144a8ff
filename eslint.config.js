import js from "@eslint/js";
import globals from "globals";

export default [
  { ignores: [".cache/", "dist/", "**/testdata/", "internal/view/dashboard/web/*/"] },
  js.configs.recommended,
  {
    linterOptions: { reportUnusedDisableDirectives: "error" },
    rules: { eqeqeq: "error", "no-var": "error", "prefer-const": "error" },
  },
  {
    files: ["internal/view/dashboard/web/**"],
    languageOptions: { globals: globals.browser },
    rules: {
      "no-restricted-properties": [
        "error",
        ...["innerHTML", "outerHTML", "insertAdjacentHTML"].map((property) => ({
          property,
          message: "Text stays text: build nodes with dom.js.",
        })),
      ],
    },
  },
];
