"""Run `tfshim ARGS`, and signal it just before its nth effect: `saboteur.py SIGNAL N ARGS…`."""

import itertools
import os
import sys

from tfshim import launch

EFFECTS = ("os.rename", "subprocess.Popen", "os.fork", "fcntl.lockf", "os.kill", "shutil.rmtree")

if __name__ == "__main__":
    number, chosen, shim = int(sys.argv.pop(1)), int(sys.argv.pop(1)), os.getpid()
    counter = itertools.count(1)

    def hook(event, _args):
        # A forked writer's last effect counts too, and it is the shim that gets the signal.
        if event in (*EFFECTS, "os.truncate") and next(counter) == chosen:
            os.mkdir("sabotaged")
            os.kill(shim, number)

    sys.addaudithook(hook)
    launch.console()
