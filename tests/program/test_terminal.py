"""Text from files and arguments cannot steer a terminal."""

import json
import os
import pty
import shlex
import subprocess
from pathlib import Path

from harness import command, export

CONTROLS = "\x1b\x07\x7f\x9b\u202e\u2066\u200f"
NAME = f"a{CONTROLS}\r\nforged.h5"
LABEL = f"b{CONTROLS}"


def said(*words, code=0):
    done = subprocess.run([*command(""), *words], capture_output=True, check=False)
    text = (done.stdout + done.stderr).decode()
    assert done.returncode == code, text
    assert not set(text) & set(CONTROLS + "\r"), shlex.join(words)
    assert "\nforged" not in text
    return text


def test_every_command_escapes_names_labels_and_notes():
    label = json.dumps(LABEL)
    Path("spec.toml").write_text(f"""model = "command"
        run.steps = 0
        block = [{{ factors = [{{ param = "way", levels = "all" }}] }}]
        [command]
        argv = ["sh", "-c", "echo A; echo 1; echo $0 >&2; test $0 = a", "{{way}}"]
        stats = ["A"]
        params.way = {{ type = "choice", default = "a", choices = ["a", {label}] }}""")
    escaped = r"\u001b\u0007\u007f\u009b\u202e\u2066\u200f"
    assert rf"a{escaped}\u000d\u000aforged.h5" in said("run", "spec.toml", "--out", NAME, code=3)
    assert f"b{escaped}" in said("plan", "spec.toml")
    assert f"b{escaped}" in said("show", NAME)
    assert json.dumps(LABEL) in json.dumps(json.loads(said("show", NAME, "--json")))
    assert f"b{escaped}" in said("show", NAME, "--spec")
    said("show", NAME, "--unpack", f"folder {NAME}")
    said("run", "spec.toml", "--out", NAME, code=2)
    said("merge", NAME, "--out", f"m{NAME}", code=3)
    said("replay", NAME, "--trust", "--out", f"r{NAME}")
    said("plot", NAME, "--out", f"{NAME}.html")
    said("run", "ishigami", "--steps", "0", "--out", "other.h5")
    said("diff", NAME, "other.h5", code=1)
    assert r"no\xff.h5" in said("show", os.fsdecode(b"no\xff.h5"), code=2)

    Path(f"{LABEL}.c").write_text(f'int x = "{CONTROLS}" +;\n#include "drove/serial.h"')
    assert f"b{escaped}.c:1:" in said("models", f"{LABEL}.c", code=2)

    os.rename(NAME, "out.h5")
    assert export("out.h5", "configs")[1]["way"] == LABEL
    ours, theirs = pty.openpty()
    subprocess.run(command("export out.h5 --table configs"), stdout=theirs, check=True)
    os.close(theirs)
    with os.fdopen(ours, "rb", buffering=0) as terminal:
        lines = [terminal.readline() for _ in range(3)]
    assert f"b{escaped}" in lines[2].decode()
