import js from "@eslint/js";

const MARKUP = ["innerHTML", "outerHTML", "insertAdjacentHTML", "write", "html"];

export default [
  js.configs.recommended,
  {
    rules: {
      "no-undef": "off", // tsc knows the globals.
      "eqeqeq": "error",
      "max-len": ["error", 100],
      "no-shadow": "error",
      "no-var": "error",
      "prefer-const": "error",
      "no-restricted-properties": ["error", ...MARKUP.map((property) =>
        ({ property, message: "Text from a capture must stay text." }))],
    },
  },
];
