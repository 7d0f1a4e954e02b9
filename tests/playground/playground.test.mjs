// One process runs them all, so that the browser starts once.
import "./editing.mjs";
import "./headlines.mjs";
import "./languages.mjs";
import "./learning.mjs";
import "./sharing.mjs";
import "./access.mjs";
import "./loading.mjs";
