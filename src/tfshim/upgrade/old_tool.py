"""`terraform 0.12upgrade`, run on one module of a private copy."""

import json
import os
import re
from collections.abc import Iterator
from contextlib import suppress

from tfshim import cache, files, scratch
from tfshim.ask import ask
from tfshim.binary import TERRAFORM, last_without, terraform
from tfshim.capabilities import HCL2, PROVIDER_SOURCES
from tfshim.configuration import config, syntax
from tfshim.process.call import Call
from tfshim.releases import constraints
from tfshim.state import migration
from tfshim.upgrade import binaries, mending, nodes, plugins, work
from tfshim.upgrade.nodes import Spot, Texts
from tfshim.upgrade.tree import Tree
from tfshim.upgrade.work import Stuck, Work

_MISSING = r'provider\.([\w-]+): no suitable version installed version requirements: "([^"]*)"'


def is_due(texts: Texts, folder: str) -> bool:
    """Whether nothing shows the module to be ported. A second run could change its meaning."""
    own = {p: text for p, text in nodes.in_folder(texts, folder).items() if not os.path.islink(p)}
    for wanted in _required_versions(own, folder):
        floors = (clause.version for clause in wanted if clause.operator[0] in ">~=")
        if any(terraform(floor).has(HCL2) for floor in floors):
            return False
    native = [path for path in nodes.in_folder(texts, folder) if path.endswith(".tf")]
    return bool(native) and not any(_is_modern(own[path]) for path in native if path in own)


def _required_versions(texts: Texts, folder: str) -> Iterator["constraints.SpecifierSet"]:
    for block in (block for block in nodes.declared(texts, folder) if block.kind == "terraform"):
        with suppress(ValueError):
            yield constraints.specifier(block.text("required_version") or "")


def _is_modern(text: str) -> bool:
    """0.11 has references only inside strings."""
    tree = syntax.parse(text)
    for name in () if tree.has_error else syntax.find(tree, "variable_expr"):
        above = list(nodes.ancestors(name))
        is_key = above[1].type == "object_elem" and above[1].children[0] == above[0]
        if not (is_key or any(node.type == "template_expr" for node in above)):
            return True
    return False


class OldTool:
    def __init__(self, call: Call, tree: Tree) -> None:
        series = terraform(binaries.first_of_series(last_without(PROVIDER_SOURCES)))
        self.call, self.tree = call._replace(binary=binaries.reading(call, series)), tree
        self.target = call.binary
        self.data = scratch.path("data")
        plugins.lend(self.call, self.data)

    def _in(self, folder: str) -> Call:
        return migration.in_private(self.call, folder, "").with_variable("TF_DATA_DIR", self.data)

    def ported(self, texts: Texts, folder: str) -> Texts:
        """The module's files afterwards."""
        own, root = nodes.in_folder(texts, folder), self.call.directory
        # Another stack's upgrade has been at these, through their links.
        done = {
            path: text for path, text in own.items() if path.endswith(".tf") and _is_modern(text)
        }
        for path, text in own.items():
            self.tree.put(path, text.encode())
        for path in done:
            self.tree.remove(path)
        there = self._in(self.tree.path(root))
        words = ("0.12upgrade", "-yes", "-force", "-no-color", os.path.relpath(folder, root))
        result = ask(there, *words)
        if result.status and (missing := re.findall(_MISSING, result.complaint)):
            self._install(missing)
            result = ask(there, *words)
        if result.status:
            found = work.from_errors(result, root, self.tree.prefix)
            raise Stuck([self._placed(item, folder) for item in found])
        _check_names(own)
        names = cache.listing(self.tree.path(folder), (".tf", ".tf.json"))
        paths = (os.path.join(folder, name) for name in config.file_names(names, TERRAFORM))
        new = {p: _tidied(files.read_text(self.tree.path(p)), own.get(p, "")) for p in paths}
        _check_names(new)  # in case the parser lost the block in the old syntax
        # The tool adds a file to mark the module as ported. A constraint that is raised does too.
        unlinked = {path: text for path, text in own.items() if not os.path.islink(path)}
        wanted = _required_versions(unlinked, folder)
        if not all(constraints.allows(each, self.target.version) for each in wanted):
            for path in [path for path in new if path not in own and path.endswith(".tf")]:
                self.tree.remove(path)
                del new[path]
        return mending.module(own, new) | done

    def _placed(self, item: Work, folder: str) -> Work:
        """The tool names a file without its directory."""
        path = os.path.join(folder, os.path.basename(item.file)) if item.file else folder
        advice = (
            item.advice
            or "Check that Terraform 0.11 reads this module, and that its providers run on 0.12."
        )
        return Work(f"0.12upgrade failed: {item.problem}", advice, path, item.line)

    def _install(self, missing: list[tuple[str, str]]) -> None:
        """The tool needs each provider's schema. `init` in the module would want much more."""
        wanted = [
            {name: {} if "any" in version else {"version": version}} for name, version in missing
        ]
        os.mkdir(folder := scratch.path("providers"))
        files.publish(
            os.path.join(folder, "main.tf.json"), json.dumps({"provider": wanted}).encode()
        )
        # `init` removes from its data directory what it does not need, so it gets a new one.
        there = migration.in_private(self.call, folder, "init")
        if ask(there, "init", "-input=false", "-no-color", *plugins.flags(self.call)).status:
            names = ", ".join(name for name, _ in missing)
            advice = (
                "Allow a version that runs on both 0.11 and 0.12, and run `terraform init "
                "-upgrade`. One that HashiCorp does not serve belongs in terraform.d/plugins."
            )
            raise Stuck([Work(f"{self.call.binary} cannot get the provider {names}", advice)])
        plugins.lend(there, self.data)


def _tidied(text: str, before: str) -> str:
    """With the line ends that it had, unless they would get into a value."""
    if text == before:
        return text
    text = text.replace("\r\n", "\n").strip("\n") + "\n"
    return text.replace("\n", "\r\n") if "\r\n" in before and not has_heredoc(text) else text


def has_heredoc(text: str) -> bool:
    """0.11 dropped a heredoc's carriage returns, and later releases keep them."""
    return bool(syntax.find(syntax.parse(text), "heredoc_template"))


def _check_names(texts: Texts) -> None:
    """Only 0.11 can rename these in the state, so the files must stay its own until then."""
    found = []
    for path, text in texts.items():
        for block in syntax.find(syntax.parse(text), "block") if path.endswith(".tf") else ():
            kind, *labels = nodes.heading(block)
            if kind in ("resource", "module") and labels and labels[-1][:1].isdigit():
                problem = f"the name of {kind} {'.'.join(labels)} starts with a digit"
                advice = (
                    "Rename it, and move it with 0.11's `terraform state mv` in each workspace."
                )
                found.append(Work(problem, advice).at(Spot(path, block)))
    if found:
        raise Stuck(found)
