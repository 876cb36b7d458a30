"""Small logs in the layout that Inspect writes."""

import json
import struct
import zlib

import zstandard


def log(samples, **graders):
    scorers = [{"name": name, "options": {"model": models}} for name, models in graders.items()]
    spec = {"eval_id": "run", "task": "sums", "model": "openai/gpt-4o", "scorers": scorers}
    return {"version": 2, "status": "success", "eval": spec, "samples": samples}


def sample(number, scores, calls=None, epoch=1):
    events = []
    for scorer, replies in (calls or {}).items():
        events.append({"event": "span_begin", "id": scorer, "type": "scorer", "name": scorer})
        for model, reply in replies:
            events.append(
                {"event": "model", "span_id": scorer, "model": model, "output": {"completion": reply}}
            )
    scored = {name: {"value": value} for name, value in scores.items()}
    return {"id": number, "epoch": epoch, "output": {"completion": "4"}, "scores": scored, "events": events}


def as_eval(document, header="header.json", stated_size=None):
    """Packed by hand, since `zipfile` cannot write Zstandard."""
    members = {header: {"eval": document["eval"]}}
    members |= {f"samples/{one['id']}_epoch_{one['epoch']}.json": one for one in document["samples"]}
    body = index = b""
    for name, member in members.items():
        data = json.dumps(member).encode()
        packed, size = zstandard.compress(data), stated_size or len(data)
        entry = struct.pack("<5H3I2H", 63, 0, 93, 0, 33, zlib.crc32(data), len(packed), size, len(name), 0)
        index += b"PK\1\2\x3f\0" + entry + struct.pack("<3H2I", 0, 0, 0, 0, len(body)) + name.encode()
        body += b"PK\3\4" + entry + name.encode() + packed
    end = struct.pack("<4H2IH", 0, 0, len(members), len(members), len(index), len(body), 0)
    return body + index + b"PK\5\6" + end
