require("./all.cjs")(require("node:test"));
