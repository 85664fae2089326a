import { createRequire } from "node:module";

// The project's only node_modules is beside the client tests.
const require = createRequire(new URL("tests/clients/", import.meta.url));

export default [require("@eslint/js").configs.recommended, { languageOptions: { globals: require("globals").node } }];
