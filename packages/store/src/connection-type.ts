import type { Duplex } from "node:stream";
import "mongodb";
// The driver offers no public way to its sockets. If a later one moves this class, the build fails.
import { Connection } from "mongodb/lib/cmap/connection.js";

// From here, since a bundled CommonJS package that is imported on demand has no named exports.
export { MongoClient, MongoClientBulkWriteError } from "mongodb";

/**
 * The driver's connection, made to fail a write whose socket has closed.
 *
 * When a socket takes no more, the driver (7.10) waits for its "drain" or its "error". One that was
 * destroyed without an error, as when the server has just died, emits neither and has no timeout.
 * The operation would never end, and its place in the pool would be lost for good.
 */
export class ClosingConnection extends Connection {
  constructor(socket: Duplex, options: unknown) {
    super(socket, options);
    // The driver has heard of the close by then, and so throws as soon as it is woken.
    socket.once("close", () => socket.emit("drain"));
  }
}
