"""Run `tfshim ARGS`, and signal it just before its nth effect: `saboteur.py SIGNAL N ARGS…`."""

import mmap
import os
import sys

from tfshim import launch

EFFECTS = ("os.rename", "subprocess.Popen", "os.fork", "fcntl.lockf", "os.kill", "shutil.rmtree")

if __name__ == "__main__":
    number, chosen, shim = int(sys.argv.pop(1)), int(sys.argv.pop(1)), os.getpid()
    counter = mmap.mmap(-1, 1)  # shared, since a forked writer's effects count too

    def hook(event, _args):
        if event in (*EFFECTS, "os.truncate", "saboteur.write"):
            counter[0] += 1
            if counter[0] == chosen:
                os.mkdir("sabotaged")
                os.kill(shim, number)

    def write(descriptor, data, real=os.write):
        if os.getpid() == shim and not os.path.exists("answered"):
            sys.audit("saboteur.write")
            if bytes(data).startswith(b"es"):  # the rest of "yes"
                open("answered", "w").close()
        return real(descriptor, data)

    if os.environ.get("SABOTAGE") == "each write":
        os.write = write
    sys.addaudithook(hook)
    launch.console()
