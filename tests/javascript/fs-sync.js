const fs = require('fs'), path = require('path');
const file = `sync-${process.pid}.tmp`;
fs.writeFileSync(file, 'héllo');
fs.appendFileSync(file, '!');
console.log(fs.readFileSync(file).length, fs.readFileSync(file, 'latin1'), fs.statSync(file).size);
fs.unlinkSync(file);
for (const call of ['readFileSync', 'statSync', 'readdirSync', 'unlinkSync', 'accessSync'])
  try { fs[call]('nothing-here'); } catch (e) { console.log(e.message); }
try { fs.writeFileSync(file, 5); } catch (e) { console.log(e.message); }
console.log(path.basename(__filename), fs.readdirSync(path.join(__dirname, 'helpers')).includes('data.json'));
