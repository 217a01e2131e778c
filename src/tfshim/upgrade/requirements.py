"""`required_providers`: each provider's source, only from evidence, and its version."""

import json
import os
from collections import defaultdict
from contextlib import suppress

from tfshim.configuration import config, syntax
from tfshim.configuration.syntax import Edit, text_of
from tfshim.upgrade import nodes, providers
from tfshim.upgrade.nodes import Node, Spot, Texts

Entry = dict[str, str]  # "source" and "version", as far as they are given


def _entries(texts: Texts, folder: str) -> dict[str, Entry]:
    settings = (block for block in nodes.declared(texts, folder) if block.kind == "terraform")
    lists = (b for block in settings for b in block.blocks if b.kind == "required_providers")
    return {name: _entry(value) for block in lists for name, value in block.attributes.items()}


def _entry(value: syntax.Expression) -> Entry:
    if value.text is not None:
        return {"version": value.text}
    with suppress(ValueError, TypeError):
        return dict(json.loads(value.source))
    found = syntax.find(syntax.parse(f"x = {value.source}"), "object")
    given = nodes.attributes(found[0]) if found else {}
    return {name: text_of(node).strip('"') for name, node in given.items()}


def used(texts: Texts, folder: str) -> list[str]:
    """The local names of the providers that a module uses or configures."""
    names = set(_entries(texts, folder))
    for block in (block for block in nodes.declared(texts, folder) if block.labels):
        if block.kind == "provider":
            names.add(block.labels[0])
        elif block.kind in ("resource", "data"):
            chosen = block.attributes.get("provider")
            name = chosen.source.strip('"') if chosen else block.labels[0].partition("_")[0]
            names.add(name.partition(".")[0])
    return sorted(names - {"terraform"})


def sources(texts: Texts, folders: list[str]) -> dict[str, str]:
    """What the modules say, where they agree; else what is known. The rest has to be asked."""
    written = defaultdict[str, set[str]](set)
    for folder in folders:
        for name, entry in _entries(texts, folder).items():
            written[name] |= {str(entry["source"])} if "source" in entry else set()
    found = {name: f"hashicorp/{name}" for name in providers.HASHICORPS_OWN if not written[name]}
    for name, all_given in written.items():
        if len({tuple(given.lower().split("/")[-2:]) for given in all_given}) == 1:
            found[name] = min(all_given, key=len)
    return found


def first_use(texts: Texts, folders: list[str], name: str) -> Spot | None:
    for folder in folders:
        for spot in (
            s for kind in ("provider", "resource", "data") for s in nodes.spots(texts, folder, kind)
        ):
            if "".join(nodes.heading(spot.node)[1:2]).partition("_")[0] == name:
                return spot
    return None


def completed(
    texts: Texts, folders: list[str], installed: dict[str, str], had_sources: bool
) -> Texts:
    """Every module with the sources of its providers. The first folder is the root.

    A provider that nothing constrains stays with the major version that is installed, so that
    only one thing changes at a time. With a release that had sources, one that is left out was
    HashiCorp's, whatever another module says.
    """
    names = {name for folder in folders for name in used(texts, folder)}
    known = (
        {name: f"hashicorp/{name}" for name in names} if had_sources else sources(texts, folders)
    )
    texts = dict(texts)
    constrained = set()
    for folder in folders:
        constrained |= {name for name, e in _entries(texts, folder).items() if "version" in e}
        blocks = (block for block in nodes.declared(texts, folder) if block.kind == "provider")
        constrained |= {"".join(block.labels) for block in blocks if "version" in block.attributes}
    listed = {name for folder in folders for name in _entries(texts, folder)}
    kept = {
        name: "~> " + version.rpartition(".")[0]
        for name, version in installed.items()
        if name in names - constrained - listed
    }
    for folder in folders:
        texts |= _completed(texts, folder, known, kept if folder == folders[0] else {})
    return texts


def _completed(texts: Texts, folder: str, known: dict[str, str], kept: dict[str, str]) -> Texts:
    entries = _entries(texts, folder)
    names = sorted({*used(texts, folder), *kept} & known.keys())
    # An override may belong to one person, and a linked file to other modules too.
    own = {
        path: text
        for path, text in nodes.in_folder(texts, folder).items()
        if not (os.path.islink(path) or config.is_override(os.path.basename(path)))
    }
    settings = nodes.spots(own, folder, "terraform")
    lists = [Spot(s.path, b) for s in settings for b in nodes.blocks(s.node, "required_providers")]
    written = {n: Spot(s.path, v) for s in lists for n, v in nodes.attributes(s.node).items()}
    if entries and not written:  # a module has one such block at most, and it is out of reach
        return {}
    edits, added = defaultdict[str, list[Edit]](list), ""
    for name in (name for name in names if "source" not in entries.get(name, {})):
        spot = written.get(name)
        if spot and nodes.inner(spot.node).type == "object":
            edits[spot.path].append(_inserted(nodes.inner(spot.node), f'source = "{known[name]}"'))
            continue
        versions = [entries.get(name, {}).get("version"), kept.get(name)]
        for path, block in nodes.spots(own, folder, "provider", name):
            if version := nodes.attributes(block).get("version"):
                versions.append(text_of(version).strip('"'))
                edits[path].append(_removed(texts[path], version))
        value = _value(known[name], ", ".join(dict.fromkeys(filter(None, versions))))
        if spot:
            edits[spot.path].append(nodes.replacing(spot.node, value))
        else:
            added += f"    {name} = {value}\n"
    whole = f"  required_providers {{\n{added}  }}\n"
    homes = lists or sorted(settings, key=lambda s: "required_version" not in text_of(s.node))
    if added and (home := next((s for s in homes if "\n" in text_of(s.node)), None)):
        gap = "\n" * bool(syntax.parts(home.node, "body"))
        edits[home.path].append(
            _appended(texts[home.path], home.node, added if lists else gap + whole)
        )
    elif added and lists:  # a block on one line takes no second entry
        path, block = lists[0]
        (opening,), body = syntax.parts(block, "block_start"), syntax.parts(block, "body")
        start, end = (body[0].start_byte, body[0].end_byte) if body else (opening.end_byte,) * 2
        last = (end, block.end_byte - 1, "\n  " if body else f"\n{added}  ")
        edits[path] += [(opening.end_byte, start, f"\n{added}    "), last] if body else [last]
    new = {path: nodes.edited(texts[path], edits[path]) for path in edits}
    if added and not (home or lists):
        taken = ("versions.tf", *(f"versions-{number}.tf" for number in range(1, len(texts) + 2)))
        path = next(p for name in taken if (p := os.path.join(folder, name)) not in texts)
        new[path] = f"terraform {{\n{whole}}}\n"
    return new


def _value(address: str, version: str) -> str:
    lines = (
        [f'source  = "{address}"', f'version = "{version}"']
        if version
        else [f'source = "{address}"']
    )
    return "{\n" + "".join(f"      {line}\n" for line in lines) + "    }"


def _inserted(entry: Node, line: str) -> Edit:
    at = entry.children[0].end_byte
    return at, at, f"\n      {line}" if "\n" in text_of(entry) else f" {line},"


def _appended(text: str, block: Node, lines: str) -> Edit:
    """Before the line of the closing brace."""
    at = text.encode().rindex(b"\n", 0, block.end_byte) + 1
    return at, at, lines


def _removed(text: str, value: Node) -> Edit:
    """The attribute goes with its line, unless a comment or a brace stands there too."""
    assert value.parent
    data, start, end = text.encode(), value.parent.start_byte, value.end_byte
    first, last = data.rfind(b"\n", 0, start) + 1, data.find(b"\n", end) + 1
    if last and not (data[first:start] + data[end:last]).strip():
        return first, last, ""
    return start, end + data.startswith(b" ", end), ""
