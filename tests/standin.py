"""A stand-in for Terraform, for replays and injected faults. It follows a script in JSON."""

import json
import os
import subprocess
import sys
import time
from pathlib import Path


def main(script_path):
    script = json.loads(Path(script_path).read_text())
    args = sys.argv[1:]
    line = " ".join(arg for arg in args if not arg.startswith("-chdir="))
    if line == "version":
        print(script["banner"])
        return 0
    log = Path(script_path).with_name("calls.jsonl")
    earlier = [json.loads(row) for row in log.read_text().splitlines()] if log.exists() else []
    command = next((key for key in script["answers"] if line.startswith(key)), None)
    state = Path("terraform.tfstate")
    seen = {
        "command": command,
        "argv": args,
        "env": dict(sys.modules[os.name].environ if os.name == "nt" else os.environ),
    }
    seen["state"] = state.read_text(errors="replace") if state.exists() else None
    with log.open("a") as file:
        print(json.dumps(seen), file=file)
    if command is None:
        return subprocess.call([script["real"], *args]) if script["real"] else 0
    answers = script["answers"][command]
    turn = sum(call["command"] == command for call in earlier)
    answer = answers[min(turn, len(answers) - 1)]
    time.sleep(answer.get("sleep", 0))
    for name, text in answer.get("write", {}).items():
        Path(name).write_text(text)
    for url, text in answer.get("post", {}).items():
        import urllib.request

        urllib.request.urlopen(url, text.encode()).close()
    sys.stdout.buffer.write(answer.get("stdout", "").encode())
    sys.stderr.buffer.write(answer.get("stderr", "").encode())
    return answer.get("exit", 0)
