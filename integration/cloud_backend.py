"""As much of HCP Terraform's API as a run takes, on 127.0.0.1. A second project does the runs."""

import json
import re
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl

from tests.sandbox import ok

PERMISSIONS = ("can-update", "can-queue-run", "can-queue-apply", "can-queue-destroy")


def _item(kind, name, attributes, **related):
    links = {key: {"data": {"type": f"{key}s", "id": value}} for key, value in related.items()}
    return {"type": kind, "id": name, "attributes": attributes, "relationships": links}


class CloudBackend(ThreadingHTTPServer):
    def __init__(self, worker):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.host = f"127.0.0.1:{self.server_port}"
        self.url = f"http://{self.host}"
        self.worker = worker
        self.runs = []
        self.admin = True  # others may read neither a plan's JSON nor the state
        threading.Thread(target=self.serve_forever, args=(0.02,), daemon=True).start()

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()

    def connect(self, project, block):
        services = "".join(f'"tfe.{v}" = "{self.url}/api/v2/"\n' for v in ("v2", "v2.1", "v2.2"))
        with open(project.env["TF_CLI_CONFIG_FILE"], "a") as file:
            file.write(f'host "{self.host}" {{\nservices = {{\n{services}}}\n}}\n')
        body = f'hostname = "{self.host}"\norganization = "o"\ntoken = "t"\n'
        body += 'workspaces {\nname = "w"\n}'
        return project.write({"backend.tf": f"terraform {{\n{block} {{\n{body}\n}}\n}}\n"}).init()

    def start(self, asked):
        number = len(self.runs)
        flags = ["-destroy"] * bool(asked.get("is-destroy"))
        flags += [f"-out={number}.plan", "-detailed-exitcode"]
        planned = self.worker.bare("plan", *flags, TF_IN_AUTOMATION="1")
        run = {"changes": planned.returncode == 2, "plan": planned.stdout, "apply": None}
        self.runs.append(run)
        if asked.get("auto-apply") and run["changes"]:
            self.apply(number)
        return number

    def apply(self, number):
        self.runs[number]["apply"] = ok(self.worker.bare("apply", f"{number}.plan")).stdout

    def workspace(self):
        attributes = {"name": "w", "operations": True, "execution-mode": "remote"}
        attributes["terraform-version"] = self.worker.version.removeprefix("tofu-")
        return _item(
            "workspaces", "ws-1", attributes | {"permissions": dict.fromkeys(PERMISSIONS, True)}
        )

    def run(self, number):
        run = self.runs[number]
        waiting = run["changes"] and not run["apply"]
        status = "planned" if waiting else "applied" if run["apply"] else "planned_and_finished"
        attributes = {"status": status, "has-changes": run["changes"]}
        attributes |= {"actions": {"is-confirmable": waiting}, "permissions": {"can-apply": True}}
        related = {"plan": f"plan-{number}", "workspace": "ws-1"}
        item = _item("runs", f"run-{number}", attributes, **related)
        item["relationships"]["apply"] = {"data": {"type": "applies", "id": f"apply-{number}"}}
        return {"data": item, "included": [self.workspace(), self.step("plan", number)]}

    def step(self, name, number):
        attributes = {"status": "finished", "log-read-url": f"{self.url}/log/{name}/{number}"}
        attributes["has-changes"] = self.runs[number]["changes"]
        return _item("plans" if name == "plan" else "applies", f"{name}-{number}", attributes)

    def answer(self, path, query, body):
        """A document, raw bytes, or None for what does not exist."""
        number = int(found[1]) if (found := re.search(r"[-/](\d+)\b", path)) else 0
        match re.sub(r"-\d+", "", path).removeprefix("/api/v2").split("/")[1:]:
            case ["ping" | "upload"]:
                return b""
            case ["organizations", _, "entitlement-set"]:
                return {"data": _item("entitlement-sets", "o", {"operations": True})}
            case ["organizations", _, "workspaces"]:
                pages = {"current-page": 1, "total-pages": 1}
                return {"data": [self.workspace()], "meta": {"pagination": pages}}
            case ["organizations", _, "workspaces", _] | ["workspaces", _]:
                return {"data": self.workspace()}
            case [*_, "configuration-versions"] | ["configuration-versions", _]:
                attributes = {"status": "uploaded", "upload-url": f"{self.url}/upload"}
                return {"data": _item("configuration-versions", "cv-1", attributes)}
            case ["runs"]:
                return self.run(self.start(json.loads(body)["data"]["attributes"]))
            case ["runs", _]:
                return self.run(number)
            case ["runs", _, "actions", "apply"]:
                return self.apply(number) or b""
            case ["runs", _, "run-events"] | ["workspaces", _, "vars" | "all-vars"]:
                return {"data": []}
            case ["plans" | "applies", name]:
                return {"data": self.step(name, number)}
            case ["log", name, _]:
                log, start = f"\x02{self.runs[number][name]}\x03".encode(), int(query["offset"])
                return log[start : start + int(query["limit"])]
            case ["plans", _, "json-output"] if self.admin:
                return ok(self.worker.bare("show", "-json", f"{number}.plan")).stdout.encode()
            case ["workspaces", _, "current-state-version"]:
                attributes = {"hosted-state-download-url": f"{self.url}/state"}
                return {"data": _item("state-versions", "sv-1", attributes)}
            case ["state"] if self.admin:
                return self.worker.read()


class _Handler(BaseHTTPRequestHandler):
    def answer(self):
        path, _, query = self.path.partition("?")
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        reply = self.server.answer(path, dict(parse_qsl(query)), body)
        data = json.dumps(reply).encode() if isinstance(reply, dict) else reply or b""
        self.send_response(404 if reply is None else 200)
        self.send_header("TFP-API-Version", "2.6")
        self.send_header("Content-Length", str(len(data)))
        self.end_headers()
        self.wfile.write(data)

    do_GET = do_POST = do_PUT = answer

    def log_message(self, *_):
        pass
