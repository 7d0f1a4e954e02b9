process.on("warning", ({ name, code, detail }) => console.log(name, code, detail));
const show = (call) => {
  try {
    call();
    console.log("accepted", `${call}`.slice(6));
  } catch (error) {
    console.log(error.name, error.code, `${call}`.slice(6));
  }
};
show(() => process.nextTick(1));
show(() => process.hrtime(1));
show(() => process.hrtime([1]));
show(() => process.emitWarning(1));
show(() => process.emitWarning("a", 1));
show(() => process.emitWarning("a", "Kind", 1));
show(() => process.emitWarning("a", "Kind", "CODE"));
show(() => process.emitWarning("a", { type: "Other", code: "C", detail: "more" }));
show(() => process.emitWarning("a", () => {}));
show(() => (process.exitCode = 1.5));
show(() => (process.exitCode = "x"));
show(() => (process.exitCode = true));
show(() => (process.exitCode = {}));
show(() => (process.exitCode = "2"));
show(() => process.stdout.write(null));
show(() => process.stdout.write(1));
show(() => process.stdout.write("a", "nope"));
show(() => (process.env.A = Symbol()));
show(() => (process.env[Symbol()] = "a"));
show(() => Object.defineProperty(process.env, "A", { get() {} }));
show(() => console.log(Object.assign(process.env, { A: null }).A, delete process.env.A, "A" in process.env));
process.exitCode = 0;
