// Globals of Node's that exist here only in order to be refused by name.
"use strict";

require("./errors").withRefusals(exports, "", "fetch MessageChannel BroadcastChannel WebSocket ReadableStream WritableStream URL");
