import stat


def leaks(project, marker):
    """The shim's files that hold the marker, other than private backups."""
    own = [*(project.home / "tfshim").rglob("*"), *project.tmp.glob("tfshim-*/**/*")]
    return [
        path
        for path in own
        if path.is_file()
        and marker.encode() in path.read_bytes()
        and not (path.suffix == ".tfstate" and stat.S_IMODE(path.stat().st_mode) == 0o600)
    ]
