// One process runs them all, so that the browser starts once.
import "./editing.mjs";
import "./learning.mjs";
import "./sharing.mjs";
import "./access.mjs";
