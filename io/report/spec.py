"""The few things that only the spec can tell. Drove writes it in one fixed form (io/spec/resolved.c)."""

import json
import re
from dataclasses import dataclass

_STRING = r'"(?:[^"\\\n]|\\["\\/bfnrt]|\\u[0-9a-fA-F]{4})*"'


def _name(kind: str, *quoted: str) -> str:
    parts = [str(json.loads(part, strict=False)) for part in quoted if part]
    return ".".join(["action"] * (kind == "action") + parts)


@dataclass(frozen=True)
class Spec:
    text: str

    def designs(self) -> list[str]:
        """Of each block."""
        return re.findall(r'^\[\[block\]\]\ndesign = "(\w+)"$', self.text, re.MULTILINE)

    def implies(self, name: str) -> bool:
        """Whether a parameter that varies does so only with others, or with the size of an input's file."""
        table = self.text.partition("\n[derive]\n")[2].partition("\n\n")[0]
        keys = re.findall(rf"^({_STRING}|[^ ]+) = ", table, re.MULTILINE)
        if name in [_name("param", key) if key.startswith('"') else key for key in keys]:
            return True
        varied = {_name("param", quoted) for quoted in re.findall(rf"{{ param = ({_STRING})", self.text)}
        return "{ input = " in self.text and not name.startswith(("action.", "input.")) and name not in varied

    def distance(self) -> str:
        found = re.search(r'^\[observed\]\ndistance = "(\w+)"$', self.text, re.MULTILINE)
        return found[1] if found else ""

    def changes(self) -> set[str]:
        """The stats whose changes were observed."""
        matches = re.findall(rf'({_STRING}) = {{ column = {_STRING}, of = "change"', self.text)
        return {_name("stat", quoted) for quoted in matches}

    def logarithmic(self) -> set[str]:
        """The factors that are spaced by ratio wherever they have a range."""
        factor = rf"^  {{ (param|action) = ({_STRING})(?:, set = ({_STRING}))?, range = (.*)$"
        lines = re.findall(factor, self.text, re.MULTILINE)
        linear = {_name(*target) for *target, rest in lines if 'scale = "log"' not in rest}
        return {_name(*target) for *target, _ in lines} - linear
