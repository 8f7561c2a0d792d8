"""The sink of check.py. It waits for the file `go` in a folder, and then writes `delivered`."""

import json
import sys
import time
from pathlib import Path

PATIENCE_SECONDS = 60


def send(update: object, folder: Path) -> None:
    deadline = time.monotonic() + PATIENCE_SECONDS
    while not (folder / "go").exists():
        if time.monotonic() > deadline:
            sys.exit("the hook has not ended")
        time.sleep(0.1)
    whole = folder / "delivering"
    whole.write_text(json.dumps(update))
    whole.replace(folder / "delivered")


request = json.load(sys.stdin)
if request["call"] == "describe":
    print(json.dumps({"protocol": 1, "role": "sink", "summary": "Writes a file"}))
else:
    send(request["update"], Path(sys.argv[1]))
    print(json.dumps({"protocol": 1, "receipt": {}}))
