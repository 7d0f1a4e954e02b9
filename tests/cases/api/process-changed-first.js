delete process.argv;
process.cwd = () => "patched";
console.log(process.argv, process.cwd(), typeof process.pid);
