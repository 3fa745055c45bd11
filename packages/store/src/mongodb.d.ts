declare module "mongodb/lib/cmap/connection.js" {
  export class Connection {
    constructor(socket: import("node:stream").Duplex, options: unknown);
  }
}
