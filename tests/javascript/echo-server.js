const net = require('net');
const server = net.createServer((s) => s.pipe(s)).listen(0, () => {
  const client = net.connect(server.address().port, () => { console.log('connected', client.readyState); client.end('hello'); });
  client.setEncoding('utf8');
  client.on('data', (d) => console.log('echo', d)).on('end', () => console.log('end'));
  client.on('close', (hadError) => { console.log('close', hadError, client.readyState); server.close(() => console.log('server closed')); });
});
