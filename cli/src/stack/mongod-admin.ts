// A file of its own, so that a keeper loads the driver only for a new home.
import { MongoClient } from "mongodb";

export async function admin(url: string, command: object): Promise<void> {
  const client = await MongoClient.connect(url);
  await client
    .db("admin")
    .command(command)
    .finally(() => client.close());
}
