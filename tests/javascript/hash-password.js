const crypto = require('crypto'), { promisify } = require('util');
crypto.pbkdf2('secret', 'salt', 100, 16, 'sha512', async (err, key) => {
  console.log(err, key.toString('hex'), crypto.pbkdf2Sync('secret', 'salt', 100, 16, 'sha512').equals(key));
  console.log((await promisify(crypto.randomBytes)(8)).length, crypto.randomBytes(4).toString('hex').length);
  console.log((await promisify(crypto.pbkdf2)('a', 'b', 1, 6, 'sha1')).toString('base64'));
});
console.log('started');
