const fs = require('fs');
const file = `callbacks-${process.pid}.tmp`;
fs.writeFile(file, 'one\n', (err) => {
  console.log('written', err);
  fs.appendFile(file, Buffer.from('two\n'), () => {
    fs.readFile(file, (err, data) => {
      console.log(err, data, `${data}`.split('\n'));
      setTimeout(() => console.log('timeout'));
      setImmediate(() => console.log('immediate'));
      setTimeout(() => fs.stat(file, (err, s) => {
        console.log(s.size, s.isFile(), s.isDirectory(), s.mtime instanceof Date);
        fs.unlink(file, () => fs.access(file, fs.constants.F_OK, (err) => console.log(err.code, err.syscall, err.errno)));
      }), 2);
    });
  });
});
try { fs.readFile(file); } catch (e) { console.log(e.code); }
