"""s3 with DynamoDB locking (moto) and consul, on 127.0.0.1."""

import socket
import subprocess
import sys
import urllib.request
import uuid
from contextlib import contextmanager
from pathlib import Path

from integration import binaries
from integration.terminal import until
from tests.sandbox import OFFLINE, ok

SECRET = "marker-9f3c1e"


def _free_ports(count):
    sockets = [socket.create_server(("127.0.0.1", 0)) for _ in range(count)]
    ports = [opened.getsockname()[1] for opened in sockets]
    for opened in sockets:
        opened.close()
    return ports


@contextmanager
def _serving(argv, url, **env):
    def answers():
        assert process.poll() is None, f"{argv[0]} did not start"
        try:
            with urllib.request.urlopen(url, timeout=2) as response:
                return len(response.read()) > 4
        except OSError:
            return False

    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    with subprocess.Popen(argv, env=OFFLINE | env, **quiet) as process:
        try:
            until(answers)
            yield
        finally:
            process.kill()


@contextmanager
def s3():
    import boto3

    (port,) = _free_ports(1)
    url = f"http://127.0.0.1:{port}"
    argv = [sys.executable, "-P", Path(__file__).with_name("s3_server.py"), str(port)]
    with _serving(argv, f"{url}/moto-api/", MOTO_EC2_LOAD_DEFAULT_AMIS="false"):
        keys = {"aws_access_key_id": "test", "aws_secret_access_key": SECRET}
        session = boto3.Session(region_name="us-east-1", **keys)
        session.client("s3", endpoint_url=url).create_bucket(Bucket="state")
        session.client("dynamodb", endpoint_url=url).create_table(
            TableName="locks",
            BillingMode="PAY_PER_REQUEST",
            KeySchema=[{"AttributeName": "LockID", "KeyType": "HASH"}],
            AttributeDefinitions=[{"AttributeName": "LockID", "AttributeType": "S"}],
        )
        yield lambda project: _s3_settings(project, url)


def _s3_settings(project, url):
    name = uuid.uuid4().hex
    settings = {"bucket": "state", "key": name, "workspace_key_prefix": name, "region": "us-east-1"}
    settings |= {"dynamodb_table": "locks", "access_key": "test", "secret_key": SECRET}
    checks = ("credentials_validation", "metadata_api_check", "region_validation")
    settings |= {f"skip_{check}": "true" for check in checks}
    services = ("dynamodb", "iam", "sts")
    if project.before("1.6"):
        settings |= {"force_path_style": "true", "endpoint": url}
        return "s3", "", settings | {f"{service}_endpoint": url for service in services}
    endpoints = ", ".join(f'{service} = "{url}"' for service in ("s3", "sso", *services))
    newer = ("use_path_style", "skip_s3_checksum", "skip_requesting_account_id")
    return "s3", f"endpoints = {{ {endpoints} }}", settings | dict.fromkeys(newer, "true")


@contextmanager
def consul():
    http, serf, rpc = _free_ports(3)
    ports = f"ports{{http={http} dns=-1 grpc=-1 serf_lan={serf} serf_wan=-1 server={rpc}}}"
    argv = [binaries.tool("consul"), "agent", "-dev", "-node=test"]
    argv += ["-bind=127.0.0.1", "-client=127.0.0.1"]
    argv += [f"-hcl=disable_update_check=true {ports} connect{{enabled=false}}"]
    with _serving(argv, f"http://127.0.0.1:{http}/v1/health/node/test"):
        settings = {"address": f"127.0.0.1:{http}", "scheme": "http", "access_token": SECRET}
        yield lambda _: ("consul", "", settings | {"path": f"tf/{uuid.uuid4().hex}"})


def connect(project, backend):
    """Put the project on a backend, with a partial configuration and in a workspace of its own."""
    kind, body, settings = backend(project)
    project.write({"backend.tf": f'terraform {{\n  backend "{kind}" {{\n    {body}\n  }}\n}}\n'})
    project.init(*(f"-backend-config={name}={value}" for name, value in settings.items()))
    ok(project.bare("workspace", "new", "prod"))
    return project
