"""Specs of small shell programs, for the tests of commands."""

import json
from pathlib import Path


def shell(script, keys="", configs=1, rest="", stats='["A"]'):
    """Write a spec whose runs start this script with the spec's folder as $1, and a parameter n from 0 up as $2."""
    Path("sim.sh").write_text(script)
    block = f'[[block]]\nfactors = [{{ param = "n", values = {list(range(configs))} }}]\n' if configs else ""
    Path("spec.toml").write_text(
        f'model = "command"\n[command]\nargv = {json.dumps(["sh", "{spec_dir}/sim.sh", "{spec_dir}", "{n}"])}\n'
        f"{f'stats = {stats}' if stats else ''}\n{keys}\n"
        f'[command.params]\nn = {{ type = "int", default = 0 }}\n{rest}\n{block}'
    )
    return "spec.toml"


def tree(folder):
    """Every file and link below a folder, by its relative path."""
    paths = Path(folder).rglob("*")
    return sorted(str(path.relative_to(folder)) for path in paths if path.is_symlink() or path.is_file())
