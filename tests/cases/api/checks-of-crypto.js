const crypto = require("crypto");
const show = (call) => {
  try {
    call();
    console.log("accepted", `${call}`.slice(6));
  } catch (error) {
    console.log(error.name, error.code, `${call}`.slice(6));
  }
};
show(() => crypto.randomBytes(-1));
show(() => crypto.randomBytes("1"));
show(() => crypto.randomBytes(0, 1));
show(() => crypto.randomBytes(1, null));
show(() => crypto.randomBytes(1.5));
show(() => crypto.randomUUID(1));
show(() => crypto.randomUUID({ disableEntropyCache: 1 }));
show(() => crypto.pbkdf2Sync("a", "b", 1.5, 1, "sha1"));
show(() => crypto.pbkdf2Sync("a", "b", 1, 1.5, "sha1"));
show(() => crypto.pbkdf2Sync("a", "b", 0, 1, "sha1"));
show(() => crypto.pbkdf2Sync(1, "b", 1, 1, "sha1"));
show(() => crypto.pbkdf2Sync(new ArrayBuffer(1), "b", 1, 1, "sha1"));
show(() => crypto.pbkdf2Sync("a", "b", 1, 1, "nope"));
show(() => crypto.pbkdf2("a", "b", 1, 1, "sha1"));
show(() => crypto.pbkdf2("a", "b", 1, 1, () => {}));

