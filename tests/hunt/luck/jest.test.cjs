/* global test */
require("./all.cjs")(test);
