const b = Buffer.concat([Buffer.from('€'), Buffer.alloc(2, 1), Buffer.from([255])]);
console.log(b, b.length, b.slice(0, 2).toString(), b.toString('hex'), JSON.stringify(b), b.readUInt16BE(3), b.indexOf(255));
console.log(Buffer.byteLength('€'), Buffer.isBuffer(b), Buffer.from('aGk=', 'base64').toString(), btoa('hi'), atob('aGk='), [...b.subarray(4)]);
