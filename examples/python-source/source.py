#!/usr/bin/env python3
"""A source for Quill, a made-up agent, as a command. payload.json is what Quill sends.

[sources.quill]
command = ["python3", "source.py"]
"""

import json
import sys
from typing import Any

Json = dict[str, Any]


def read(payload: Json) -> Json | None:
    if payload.get("event") != "turn_done":
        return None
    events: list[Json] = []
    for choice in payload.get("choices", []):
        # An answer is published only as far as it is in the agent's words, such as an option's.
        events.append({"type": "question", "text": choice["asked"], "options": choice["offered"]})
        events.append({"type": "answer", "question": choice["asked"], "answer": choice["chosen"]})
    events += [{"type": "reply", "text": payload["message"]}, {"type": "turn_end"}]
    return {"id": payload["chat"], "agent": "Quill", "events": events}


def answer(request: Json) -> Json:
    if request["call"] == "describe":
        return {"role": "source", "summary": "Reads the hooks of Quill, a made-up agent"}
    if request["call"] == "read":
        return {"session": read(request["payload"])}
    return {"error": f"cannot answer `{request['call']}`"}


if __name__ == "__main__":
    json.dump({"protocol": 1, **answer(json.load(sys.stdin.buffer))}, sys.stdout)
