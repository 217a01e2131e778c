"""The real aws provider against moto on 127.0.0.1. As a script, it installs the provider."""

import asyncio
import re
import subprocess
import sys
import tempfile
import zipfile
from contextlib import contextmanager
from pathlib import Path

from integration import binaries, servers
from integration.project import Project
from integration.terminal import until
from tests.sandbox import OFFLINE, ok

RELEASE = "1.15.5"
PROVIDER = "terraform-provider-aws==6.46.0"
SERVICES = "cloudwatch dynamodb ec2 ecr ecs iam lambda logs route53 s3 s3control secretsmanager"
SERVICES += " sns sqs ssm sts"
LOGS = ("TF_LOG", "TF_LOG_SDK", "TF_LOG_PROVIDER_AWS", "TF_LOG_AWS_BASE")
SETTINGS = """
provider "aws" {{
  region                  = "us-east-1"
  access_key              = "test"
  secret_key              = "test"
  skip_metadata_api_check = true
  s3_use_path_style       = true
  max_retries             = 2
  endpoints {{
{endpoints}
  }}
}}

locals {{
  name = "{name}"
}}
"""


@contextmanager
def _provider(url):
    """One process for every command: Terraform would hash the provider's 1.3 GB each time."""
    (program,) = binaries._prefix(PROVIDER).rglob("terraform-provider-aws_v*")
    with tempfile.TemporaryDirectory() as folder:
        said = Path(folder, "stdout")
        env = OFFLINE | {"HOME": folder, "TMPDIR": folder, "GOGC": "400"}
        env |= dict.fromkeys(LOGS, "off")
        # S3 Control puts the account in front of the endpoint's host. As the proxy, moto gets
        # those requests too, and no name is ever looked up.
        env |= dict.fromkeys(("AWS_ENDPOINT_URL", "HTTP_PROXY", "HTTPS_PROXY"), url)

        def announced():
            assert process.poll() is None, "the provider did not start"
            return re.search(r"TF_REATTACH_PROVIDERS='(.*)'", said.read_text())

        with said.open("w") as stdout:
            process = subprocess.Popen(
                [program, "-debug"], env=env, stdout=stdout, stderr=subprocess.DEVNULL
            )
        with process:
            try:
                until(announced)
                yield announced()[1]
            finally:
                process.kill()


@contextmanager
def cloud():
    """Yield what a `Stack` needs: moto's address, and the way to the provider."""
    (port,) = servers._free_ports(1)
    url = f"http://127.0.0.1:{port}"
    argv = [sys.executable, "-P", Path(servers.__file__).with_name("s3_server.py"), str(port)]
    moto = servers._serving(argv, f"{url}/moto-api/", MOTO_EC2_LOAD_DEFAULT_AMIS="false")
    with moto, _provider(url) as reattach:
        yield url, reattach


class Stack(Project):
    """`main.tf` or these files, applied. Stacks with different names can share a cloud."""

    def __init__(self, root, name, url, reattach, files=None):
        super().__init__(root, RELEASE)
        self.env["TF_REATTACH_PROVIDERS"] = reattach
        endpoints = "\n".join(f'    {service} = "{url}"' for service in SERVICES.split())
        self.write({"provider.tf": SETTINGS.format(endpoints=endpoints, name=name)})
        with zipfile.ZipFile(self.dir / "code.zip", "w") as code:
            code.writestr("index.py", "def handle(event, context):\n    return event\n")
        self.write(files or Path(__file__).with_name("main.tf").read_text()).init()
        ok(self.bare("apply", "-auto-approve", "-parallelism=20"))

    @contextmanager
    def trying(self, change):
        """Make the change, and take it back afterwards unless it has reached the state."""
        text, state = self.read("main.tf"), self.read()
        self.write(change.made_to(text.decode()))
        try:
            yield
        finally:
            if self.read() == state:
                self.write({"main.tf": text})

    def shown(self, plan):
        return ok(self.bare("show", "-json", plan)).stdout


if __name__ == "__main__":
    asyncio.run(binaries.install([PROVIDER]))
