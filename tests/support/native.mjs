// The checkout, and its native binary. `$EVLOOP` names another.
import { resolve } from "node:path";
import { fileURLToPath } from "node:url";

export const root = fileURLToPath(new URL("../..", import.meta.url));
export const evloop = resolve(root, process.env.EVLOOP ?? "target/debug/evloop");
