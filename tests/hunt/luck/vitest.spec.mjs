import { test } from "vitest";
import define from "./all.cjs";

define(test);
