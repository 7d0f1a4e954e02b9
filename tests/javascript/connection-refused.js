const net = require('net'), { once } = require('events');
(async () => {
  const server = net.createServer().listen(0, '127.0.0.1');
  await once(server, 'listening');
  const { port } = server.address();
  const [busy] = await once(net.createServer().listen(port, '127.0.0.1'), 'error');
  console.log(busy.code, busy.syscall, busy.port === port);
  await once(server.close(), 'close');
  await once(net.connect({ port, host: '127.0.0.1' }), 'connect').catch((e) => console.log(e.code, e.syscall, e.address));
})();
