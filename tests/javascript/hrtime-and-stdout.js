const start = process.hrtime(), big = process.hrtime.bigint();
process.stdout.write('a', () => process.stdout.write('callback\n'));
process.stdout.write(Buffer.from('b\n'));
process.stdout.write('630a', 'hex');
setTimeout(() => {
  const [s, ns] = process.hrtime(start);
  console.log(s * 1e9 + ns > 5e6, process.hrtime.bigint() > big, typeof process.uptime(), process.argv.length);
}, 20);
