"""A real Slurm of two nodes, private to the tests.

srun and mpirun listen on every interface whatever Slurm is told, and slurmstepd detaches itself. So the cluster has a
network namespace, where there is only loopback and every port is free, and a process namespace, which nothing outlives.
"""

import os
import re
import shutil
import subprocess
import tempfile
import time
from contextlib import contextmanager, suppress
from pathlib import Path

from harness import PATIENCE_S, execute

NODES = ["n1", "n2"]
PROGRAMS = ["mungekey", "munged", "slurmctld", "slurmd", "sbatch", "ip", "unshare", "nsenter"]
UNSHARE = ["unshare", "--net", "--pid", "--fork", "--kill-child", "--mount-proc"]

# The nodes claim what the scripts ask for. Their gres are empty files, which only Slurm counts.
# A requeued job is held back for cred_expire seconds.
SLURM_CONF = """\
ClusterName=drove
SlurmctldHost=localhost(127.0.0.1)
SlurmUser=root
AuthInfo=socket={folder}/munge.socket,cred_expire=10
CommunicationParameters=NoCtldInAddrAny,NoInAddrAny
SlurmdParameters=config_overrides
SchedulerParameters=batch_sched_delay=0,sched_min_interval=0,sched_interval=1
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU
GresTypes=gpu
MailProg=/bin/true
MinJobAge=3600
StateSaveLocation={folder}/state
SlurmctldPidFile={folder}/slurmctld.pid
SlurmctldLogFile={folder}/slurmctld.log
SlurmdSpoolDir={folder}/%n
TmpFS={folder}/%n
SlurmdPidFile={folder}/%n.pid
SlurmdLogFile={folder}/%n.log
NodeName=n1 NodeAddr=127.0.0.1 Port=6821 CPUs=16 Gres=gpu:4
NodeName=n2 NodeAddr=127.0.0.1 Port=6822 CPUs=16 Gres=gpu:4
PartitionName=all Nodes=ALL Default=YES
"""

# Open MPI passes over loopback unless it is told to use it.
OPEN_MPI = {
    "OMPI_MCA_pml": "ob1",
    "OMPI_MCA_btl": "self,tcp",
    "OMPI_MCA_btl_tcp_if_include": "lo",
    "OMPI_MCA_oob_tcp_if_include": "lo",
}


def obstacle():
    """Why no cluster can start on this machine, or None."""
    if os.geteuid() != 0:
        return "a private Slurm needs root"
    if missing := [program for program in PROGRAMS if not shutil.which(program)]:
        return f"a private Slurm needs {', '.join(missing)}"
    tried = execute([*UNSHARE, "true"], code=None)
    return f"a private Slurm needs namespaces: {tried.stderr.strip()}" if tried.returncode else None


def is_open_mpi_5(launcher):
    return launcher == "mpirun" and int(re.search(r"\d+", execute(["mpirun", "--version"]).stdout)[0]) >= 5


def nodes_within_reach(launcher):
    """From Open MPI 5 on, the daemons of mpirun refuse loopback, which is all that joins these nodes."""
    return NODES[:1] if is_open_mpi_5(launcher) else NODES


def without_outer_slurm():
    """The start of a command that drops the settings of any cluster that the tests themselves run on."""
    return ["env", *(f"--unset={name}" for name in os.environ if re.match("SLURM|SBATCH|SRUN|SQUEUE|SCANCEL", name))]


class Cluster:
    def __init__(self, folder, keeper):
        self.folder = folder
        self.keeper = keeper

    def call(self, *words, env=None, code=0):
        """Run one of Slurm's commands, and return its output."""
        settings = {"SLURM_CONF": self.folder / "slurm.conf", "TMPDIR": self.folder, **OPEN_MPI, **(env or {})}
        inside = ["nsenter", f"--target={self.keeper.pid}", "--net", *without_outer_slurm()]
        assigned = [f"{name}={value}" for name, value in settings.items()]
        return execute([*inside, *assigned, *map(str, words)], code).stdout.strip()

    def wait_until(self, condition):
        deadline = time.monotonic() + PATIENCE_S
        while not condition():
            assert self.keeper.poll() is None, self.logs()
            assert time.monotonic() < deadline, self.logs()
            time.sleep(0.05)

    def logs(self):
        paths = [*self.folder.glob("*.log"), *Path().glob("slurm-*.out")]
        return "\n".join(f"{path.name}:\n{path.read_text()[-3000:]}" for path in paths)

    def facts(self, job):
        """What scontrol knows of a job, such as JobState, ExitCode and Restarts."""
        return dict(re.findall(r"(\w+)=(\S*)", self.call("scontrol", "show", "job", job)))

    def is_idle(self):
        return self.call("squeue", "--noheader") == ""

    def processes_on(self, node):
        """By their ids on this machine: the cluster's processes that have the node's host name, with their names."""
        cluster = Path(f"/proc/{self.keeper.pid}/ns/net").readlink()
        found = {}
        for folder in Path("/proc").glob("[0-9]*"):
            with suppress(OSError):
                if (folder / "ns/net").readlink() == cluster:
                    found[int(folder.name)] = (folder / "ns/uts").readlink(), (folder / "cmdline").read_text()
        host = next(host for host, line in found.values() if line.startswith(f"slurmd\0-N\0{node}\0"))
        assert host != Path("/proc/self/ns/uts").readlink()
        return {process: line.split("\0")[0] for process, (own, line) in found.items() if own == host}

    def cancel_all(self):
        self.call("scancel", "--partition=all")
        self.wait_until(self.is_idle)


def configure(folder):
    (folder / "slurm.conf").write_text(SLURM_CONF.format(folder=folder))
    (folder / "cgroup.conf").write_text("CgroupPlugin=cgroup/v1\n")
    (folder / "gres.conf").write_text(f"Name=gpu File={folder}/gres[0-3]\n")
    (folder / "hosts").write_text("".join(f"127.0.0.1 {name}\n" for name in ["localhost", os.uname().nodename, *NODES]))
    for index in range(4):
        (folder / f"gres{index}").touch()
    for name in ["state", *NODES]:
        (folder / name).mkdir()


@contextmanager
def started():
    # Not under pytest's folder, whose path can be too long for a socket.
    with tempfile.TemporaryDirectory(prefix="slurm-") as name:
        folder = Path(name)
        configure(folder)
        first = [f"SLURM_CONF={folder}/slurm.conf", *UNSHARE, Path(__file__).with_suffix(".sh"), *NODES]
        with subprocess.Popen([*without_outer_slurm(), *first], cwd=folder, stdin=subprocess.PIPE) as keeper:
            cluster = Cluster(folder, keeper)
            # Until then the keeper may still be in the machine's own network.
            cluster.wait_until((folder / "slurmctld.pid").exists)
            cluster.wait_until(lambda: cluster.call("sinfo", "--noheader", "--format=%t %D", code=None) == "idle 2")
            yield cluster
