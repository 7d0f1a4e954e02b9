const net = require("net");
const show = (call) => {
  try {
    call();
    console.log("accepted", `${call}`.slice(6));
  } catch (error) {
    console.log(error.name, error.code, `${call}`.slice(6));
  }
};
show(() => net.createServer("text"));
show(() => net.createServer(null));
show(() => net.createServer({}, 1));
show(() => net.createServer().listen({}));
show(() => net.createServer().listen(true));
show(() => net.createServer().listen({ port: true }));
show(() => net.createServer().listen(-1));
show(() => net.createServer().listen(1.5));
show(() => net.createServer().listen({ port: "x" }));
show(() => net.createServer().listen({ port: " " }));
show(() => net.connect());
show(() => net.connect({}));
show(() => net.connect({ port: true }));
show(() => net.connect({ port: null }));
show(() => net.connect({ port: "x" }));
show(() => net.connect({ port: 65536 }));
show(() => new net.Socket().write(1));
show(() => new net.Socket().write(undefined));
show(() => new net.Socket().write("", "nope"));
show(() => new net.Socket().end(1));
show(() => console.log(net.Socket() instanceof net.Socket, new net.Server().constructor === net.Server));
show(() => console.log(new (class extends net.Server { own = 1; })().own));
show(() => console.log(new net.Socket().setEncoding("UCS2").readableEncoding));

