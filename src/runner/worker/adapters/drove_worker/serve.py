"""The loop that answers Drove's requests.

The process that imported the model does no run itself. A fork of it does, until a run fails or changes the model's
global state, and then a fresh fork takes over. So no run sees what another left, and the import is paid for once.
"""

from __future__ import annotations

import gc
import json
import os
import signal
import sys
from typing import Any, NoReturn

from . import errors, loading
from .arguments import Arguments
from .columns import columns_of, to_json
from .data_files import DataFiles
from .mesa_model import MesaModel, is_mesa_model
from .seeds import Seeds
from .state import State

REQUESTS, REPLIES = 3, 4


class Function:
    def __init__(self, function: Any) -> None:
        if isinstance(function, type):
            raise errors.ModelError(f"{function.__name__} is a class, but no Mesa model; name a function that runs it")
        self._function, self._arguments = function, Arguments(function)

    def describe(self) -> dict[str, object]:
        return self._arguments.describe()

    def run(self, request: dict[str, Any]) -> dict[str, Any]:
        try:
            return columns_of(self._arguments.call(self._function, request), request.get("time"))
        except KeyError as error:
            if not (self._arguments.takes_any and request.get("trial")):
                raise
            advice = "what goes to **kwargs must be declared under [worker.params]"
            raise errors.ModelError(f"{errors.report(error)}; {advice}") from None


def _send(line: str) -> None:
    """What the run printed goes first, so that it is not taken for the next one's."""
    for stream in (sys.stdout, sys.stderr):
        if not getattr(stream, "closed", True):
            stream.flush()
    rest = (line + "\n").encode()
    while rest:
        rest = rest[os.write(REPLIES, rest) :]


def _receive() -> bytes:
    """Drove sends one line and waits, so nothing is read ahead. Empty at the end."""
    line = os.read(REQUESTS, 1 << 14)
    while line and not line.endswith(b"\n") and (more := os.read(REQUESTS, 1 << 14)):
        line += more
    return line


class Worker:
    def __init__(self, source: str, name: str) -> None:
        self._seeds, self._data_files = Seeds(), DataFiles()
        module, model = loading.load(source, name)
        self._model = MesaModel(model) if is_mesa_model(model) else Function(model)
        self._state = State(lambda: loading.own_modules(module, model))
        files = [each.__file__ for each in loading.own_modules(module, model)]
        self.greeting = {"protocol": 1, **self._model.describe(), "files": files, "data": self._data_files.names()}

    def serve(self, is_fork: bool) -> bool:
        """Returns whether Drove has more runs, which another process must do."""
        encode, decode = json.JSONEncoder(default=to_json, check_circular=False).encode, json.JSONDecoder().raw_decode
        while line := _receive():
            request = decode(line.decode())[0]
            try:
                os.chdir(request["folder"])
                self._seeds.begin_run(request["seed"], self._state.generators)
                reply = '{"stats": ' + encode(self._model.run(request))
                if "trial" in request:
                    reply += ', "data": ' + encode(self._data_files.names(request["folder"]))
                is_spent = self._state.may_have_changed()
            except BaseException as error:
                reply, is_spent = '{"error": ' + encode(errors.report(error)), True
            _send(reply + (', "restart": true}' if is_spent and not is_fork else "}"))
            if is_spent:
                return True
        return False


def _end_as(status: int) -> NoReturn:
    """As the fork did, since this is the process that Drove can see."""
    if os.WIFSIGNALED(status):
        if os.WTERMSIG(status) != signal.SIGKILL:
            signal.signal(os.WTERMSIG(status), signal.SIG_DFL)
        os.kill(os.getpid(), os.WTERMSIG(status))
    os._exit(os.WEXITSTATUS(status))


def _serve_in_forks(worker: Worker) -> NoReturn:
    while True:
        # An exit code would not do, as the model could exit with the same.
        asked, asks = os.pipe2(os.O_CLOEXEC | os.O_NONBLOCK)
        fork = os.fork()
        if fork == 0:
            os.write(asks, b"1" if worker.serve(is_fork=True) else b"")
            os._exit(0)
        status = os.waitpid(fork, 0)[1]
        os.write(asks, b"0")
        if os.read(asked, 1) != b"1":
            _end_as(status)
        os.close(asked)
        os.close(asks)


def main(source: str, name: str) -> None:
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    for descriptor in (REQUESTS, REPLIES):
        os.set_inheritable(descriptor, False)
    if hasattr(sys.stdout, "reconfigure"):
        sys.stdout.reconfigure(line_buffering=True)
    gc.disable()
    try:
        worker = Worker(source, name)
    except BaseException as error:
        _send(json.dumps({"error": errors.report(error)}))
        sys.exit(1)
    # Later collections then pass over all that was imported.
    gc.freeze()
    gc.enable()
    _send(json.dumps(worker.greeting))
    # Threads, such as those of OpenMP or a GPU's driver, do not survive a fork. Drove then starts a new worker.
    if len(os.listdir("/proc/self/task")) > 1:
        worker.serve(is_fork=False)
    else:
        _serve_in_forks(worker)
