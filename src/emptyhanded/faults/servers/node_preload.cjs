// Node loads this through NODE_OPTIONS. It sends every TCP connection to the probe's listener,
// since Node's own HTTP clients ignore proxy variables.
"use strict";
const fs = require("fs");
const net = require("net");
const path = require("path");

const { port, folder } = JSON.parse(process.env.EMPTYHANDED_LISTENER);
// The listener can only reset a connection. These are the errors that the reset stands for.
const CODES = { refused: "ECONNREFUSED", timeout: "ETIMEDOUT" };
const LONGEST_WAIT_MS = 700;

function currentFault() {
  try {
    return fs.readFileSync(path.join(folder, "fault"), "utf8");
  } catch {
    return "";
  }
}

function optionsOf(first, second) {
  if (typeof first === "object") return first;
  if (Number.isNaN(Number(first))) return { path: first };
  return { port: first, host: typeof second === "string" ? second : undefined };
}

const connect = net.Socket.prototype.connect;
net.Socket.prototype.connect = function (...given) {
  const args = Array.isArray(given[0]) ? given[0] : given;
  const options = optionsOf(...args);
  if (!options || options.path) return connect.apply(this, given);

  const destination = [options.host || "localhost", Number(options.port)];
  this.prependOnceListener("connect", () => {
    fs.writeFileSync(path.join(folder, `from-${this.localPort}`), JSON.stringify(destination));
  });
  const destroy = this.destroy;
  this.destroy = (error, ...rest) => {
    const code = error?.code === "ECONNRESET" && CODES[currentFault()];
    if (code) Object.assign(error, { code, message: `connect ${code} ${destination.join(":")}` });
    return destroy.call(this, error, ...rest);
  };
  const redirected = { ...options, host: "127.0.0.1", port, family: 4, localAddress: undefined };
  return connect.call(this, redirected, ...args.filter((arg) => typeof arg === "function"));
};

// While requests get no answer, the tool's own time limits run out at once.
function hurry(owner, name, position) {
  const original = owner[name];
  if (!original) return;
  owner[name] = new Proxy(original, {
    apply(target, self, args) {
      if (args[position] > LONGEST_WAIT_MS && currentFault() === "timeout") {
        args[position] = LONGEST_WAIT_MS;
      }
      return Reflect.apply(target, self, args);
    },
  });
}
hurry(globalThis, "setTimeout", 1);
hurry(AbortSignal, "timeout", 0);
hurry(net.Socket.prototype, "setTimeout", 0);
