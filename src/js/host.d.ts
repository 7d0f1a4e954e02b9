// `require("./host")` gives the natives of src/js/natives. Rust checks their arguments at each call.
declare module "*/host";
