"""Uploads a file to Cotejo, asks a question of it, and checks a claim against it.

    NATS_URL=nats://user:password@localhost:4222 python ask.py FILE QUESTION CLAIM

Set TENANT to use a tenant other than "default".
"""

import asyncio
import base64
import json
import os
import sys
import uuid
from pathlib import Path

import nats

TENANT = os.environ.get("TENANT", "default")
ROOT = f"cotejo.v1.{TENANT}"
CHUNK_BYTES = 512 * 1024


async def call(bus, name, body):
    message = await bus.request(f"{ROOT}.api.{name}", json.dumps(body).encode(), timeout=120)
    reply = json.loads(message.data)
    if "error" in reply:
        sys.exit(f"{name}: {reply['error']['message']}")
    return reply


async def upload(bus, path):
    """Sends a file in chunks, since a message holds 1 MiB. Returns its document set."""
    upload_id, chunks = uuid.uuid4().hex, 0
    with path.open("rb") as file:
        while chunk := file.read(CHUNK_BYTES):
            body = {"upload": upload_id, "index": chunks, "base64": base64.b64encode(chunk).decode()}
            await call(bus, "documents.upload", body)
            chunks += 1
    files = [{"name": path.name, "upload": upload_id, "chunks": chunks}]
    added = await call(bus, "documents.add", {"files": files})
    report = added["files"][0]
    print(f"{report['source']}: {report['status']} {report.get('reason', '')}".rstrip())
    return added["set"]


async def run(bus, kind, request):
    """Sends a request, prints its progress, and returns its result."""
    run_id = uuid.uuid4().hex
    events = await bus.subscribe(f"{ROOT}.event.{run_id}.*")
    body = json.dumps({"id": run_id, **request}).encode()
    await bus.publish(f"{ROOT}.request.{kind}", body)
    while True:
        try:
            message = await events.next_msg(timeout=10)
        except nats.errors.TimeoutError:
            # Events are not kept. The same id starts no second run, and replays a missed result.
            await bus.publish(f"{ROOT}.request.{kind}", body)
            continue
        name, event = message.subject.rsplit(".", 1)[1], json.loads(message.data)
        if name == "finished":
            await events.unsubscribe()
            return event
        if name in ("refused", "conflict"):
            sys.exit(event["reason"])
        print(f"  {name} {event.get('message') or event.get('reason', '')}".rstrip())


async def main(path, question, claim):
    # With NATS permissions on, a tenant hears replies only under this prefix.
    bus = await nats.connect(os.environ["NATS_URL"], inbox_prefix=f"_INBOX.{TENANT}")
    try:
        scope = [await upload(bus, path)]

        result = await run(bus, "research", {"question": question, "documentSets": scope})
        print(f"{result['status']}: {result['answer']}")

        claims = [{"id": "1", "claim": claim, "evidence": [{"source": path.name}]}]
        result = await run(bus, "check", {"claims": claims, "documentSets": scope})
        for checked in result["claims"]:
            print(f"{checked['verdict']}: {checked['reason']}")
    finally:
        await bus.close()


if __name__ == "__main__":
    if len(sys.argv) != 4 or "NATS_URL" not in os.environ:
        sys.exit(__doc__)
    asyncio.run(main(Path(sys.argv[1]), sys.argv[2], sys.argv[3]))
