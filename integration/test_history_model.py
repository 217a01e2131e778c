"""Random sequences of commands on two states in one directory, against a model of both."""

import json
import random

import pytest

from integration.http_backend import HttpBackend
from integration.test_history import uuids
from tests import builders
from tests.sandbox import ok

STEPS = 26
SIDE = "side.tfstate"  # a file that objects are moved to


class World:
    def __init__(self, project, servers, seed):
        self.project, self.servers, self.random = project, servers, random.Random(seed)
        self.model = {"live": {}, "trial": {}, SIDE: {}}
        self.log = []  # of the shim's commands: where each ran, and its states before and after
        self.count = 0
        kind = "http" if servers else "local"
        project.write({"backend.tf": f'terraform {{\n  backend "{kind}" {{}}\n}}\n'})
        project.write('provider "random" {}\n')
        for self.key in ("live", "trial"):
            self.switch()
            self.create(self.project.bare, 3)

    def read(self, key):
        path = self.project.dir / key
        data = (
            self.servers[key].data if key in self.servers else path.exists() and path.read_bytes()
        )
        return builders.ids(json.loads(data)) if data else {}

    @property
    def here(self):
        return self.model[self.key]

    def fresh(self):
        self.count += 1
        return f"random_uuid.r{self.count}"

    def record(self, after):
        """Note a command of the shim's that leaves these states."""
        self.log.append((self.key, {key: self.model[key] for key in after}, after))
        self.model |= after

    def without(self, address):
        return {name: value for name, value in self.here.items() if name != address}

    def switch(self):
        self.key = "live" if self.key == "trial" else "trial"
        where = f"address={self.servers[self.key].url}" if self.servers else f"path={self.key}"
        self.project.init("-reconfigure", f"-backend-config={where}")

    def create(self, run=None, count=1):
        new = [self.fresh() for _ in range(count)]
        self.project.write(uuids(*(address.partition(".")[2] for address in (*self.here, *new))))
        ok((run or self.project.shim)("apply", "-auto-approve"))
        self.model[self.key] = self.here | {
            address: self.read(self.key)[address] for address in new
        }

    def rival(self):
        self.create(self.project.bare)

    def remove(self):
        if self.here:
            ok(self.project.shim("state", "rm", address := self.random.choice(sorted(self.here))))
            self.record({self.key: self.without(address)})

    def rename(self):
        if self.here:
            old, new = self.random.choice(sorted(self.here)), self.fresh()
            ok(self.project.shim("state", "mv", old, new))
            self.record({self.key: self.without(old) | {new: self.here[old]}})

    def move_out(self):
        if self.here:
            old, new = self.random.choice(sorted(self.here)), self.fresh()
            ok(self.project.shim("state", "mv", f"-state-out={SIDE}", old, new))
            self.record(
                {self.key: self.without(old), SIDE: self.model[SIDE] | {new: self.here[old]}}
            )

    def undo(self):
        last = next((entry for entry in reversed(self.log) if entry[0] == self.key), None)
        possible = last and all(self.model[k] in (last[1][k], last[2][k]) for k in last[2])
        ok(self.project.tfshim("undo"), 0 if possible else 1)
        if possible and (changes := {k: v for k, v in last[1].items() if self.model[k] != v}):
            self.record(changes)

    def restore(self):
        copies = [(before, key) for _, before, _ in self.log for key in before if key != SIDE]
        choices = sorted(
            {address for before, key in copies for address in before[key]} - self.here.keys()
        )
        if not choices:
            return
        address = self.random.choice(choices)
        own = [b[key][address] for b, key in copies if key == self.key and address in b[key]]
        free = own and own[-1] not in (*self.here.values(), *self.model[SIDE].values())
        ok(self.project.tfshim("restore", address), 0 if free else 1)
        if free:
            self.record({self.key: self.here | {address: own[-1]}})


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("remote", [False, True])
def test_no_object_is_lost_and_no_state_gets_anothers(on, http, remote, seed):
    with HttpBackend() as second:
        servers = {"live": http, "trial": second} if remote else {}
        world = World(on("1.15.5"), servers, seed + 100 * remote)
        moves = ["switch", "create", "rival", "rename", *["remove", "move_out", "restore"] * 2]
        taken = []
        for step in world.random.choices([*moves, *["undo"] * 4], k=STEPS):
            taken.append(step)
            getattr(world, step)()
            assert {key: world.read(key) for key in world.model} == world.model, taken
            things = [value for state in world.model.values() for value in state.values()]
            assert len(things) == len(set(things)), taken
