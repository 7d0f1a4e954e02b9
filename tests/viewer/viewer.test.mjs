// One process runs them all, so that the browser starts once.
import "./stepping.mjs";
import "./accuracy.mjs";
import "./comfort.mjs";
import "./comparison.mjs";
