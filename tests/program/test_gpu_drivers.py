"""GPUs that OpenCL does not list, on a made-up node. PoCL, under the name of NVIDIA's library, plays that driver."""

import json
import os
import sys
from functools import cache
from pathlib import Path

import pytest
from harness import FULL, drove, errors, execute, files_here, preload, read

TINY = "probe --steps 3 --reps 2"
POCL_ICD = Path("/etc/OpenCL/vendors/pocl.icd")
OCLGRIND = Path("/usr/lib/oclgrind/liboclgrind-rt-icd.so")
LIBRARY = "lib/libnvidia-opencl.so.1"
NVIDIA = ["dev/nvidia0", "dev/nvidiactl"]
AMD = ["sys/bus/pci/drivers/amdgpu/0000:01:00.0/drm/renderD128", "dev/dri/renderD128"]


@pytest.fixture(autouse=True)
def _nothing_is_chosen_or_hidden(monkeypatch):
    chosen = ["OCL_ICD_VENDORS", "OCL_ICD_FILENAMES"]
    for name in [*chosen, "CUDA_VISIBLE_DEVICES", "ROCR_VISIBLE_DEVICES", "GPU_DEVICE_ORDINAL"]:
        monkeypatch.delenv(name, raising=False)


def write(name, text=""):
    Path(name).parent.mkdir(parents=True, exist_ok=True)
    Path(name).write_text(text)


def node(files, driver=(), **settings):
    """The environment of a node with these files, and with no driver registered, if the loader is ocl-icd.

    NVIDIA's library has only the functions of the libraries in `driver`, and hides any real one on this machine."""
    for name in files:
        write(name)
    for folder in ["vendors", "lib"]:
        Path(folder).mkdir(exist_ok=True)
    if not Path(LIBRARY).exists():
        execute(["cc", "-shared", "-o", LIBRARY, "-Wl,--no-as-needed", "-lc", *driver])
    libraries = ":".join(filter(None, [os.path.abspath("lib"), os.environ.get("LD_LIBRARY_PATH")]))
    return preload("pretend_gpus", OPENCL_VENDOR_PATH="vendors", LD_LIBRARY_PATH=libraries, **settings)


@cache
def path_of_pocl():
    """Asked of the dynamic loader, since conda's linker does not search the system's folders."""
    script = "import ctypes, sys; ctypes.CDLL(sys.argv[1]); print(open('/proc/self/maps').read())"
    mapped = execute([sys.executable, "-c", script, POCL_ICD.read_text().strip()]).stdout
    return next(word for word in mapped.split() if "/libpocl.so" in word)


def container(**settings):
    """A node that has NVIDIA's library, but no nvidia.icd."""
    if not POCL_ICD.exists():
        pytest.skip("PoCL is not installed")
    return node(NVIDIA, [path_of_pocl()], PRETEND_GPUS="0", PRETEND_KIND="nvidia") | settings


def listed(env, options=""):
    """The names of the devices, and the warnings."""
    done = drove(f"devices --json {options}", env=env)
    return [device["name"] for device in json.loads(done.stdout)[0]["devices"]], done.stderr


def test_nvidias_driver_is_found_without_an_icd_file_and_no_file_is_left():
    env = container(TMPDIR=os.path.abspath("scratch"))
    Path("scratch").mkdir()
    before = files_here()
    done = drove(f"run {TINY} --out out.h5 --backend opencl", env=env)
    assert "on Pretend GPU" in done.stderr
    assert "warning" not in done.stderr
    assert (read("out.h5")["execution/backend"] == 2).all()
    assert files_here() == sorted([*before, "out.h5"])
    assert [*Path("scratch").iterdir(), *Path("vendors").iterdir()] == []
    assert "on Pretend GPU" in drove(f"run {TINY} --out auto.h5", env=env).stderr
    drove(f"run {TINY} --out cpu.h5 --backend cpu")
    drove("diff cpu.h5 out.h5")


def test_registered_drivers_stay_visible_beside_it():
    if not OCLGRIND.exists():
        pytest.skip("Oclgrind is not installed")
    env = container()
    write("vendors/other.icd", f"{OCLGRIND}\n")
    assert listed(env, "--device Pretend") == (["Oclgrind Simulator", "Pretend GPU"], "")


def test_a_registered_nvidia_driver_is_listed_once():
    env = container()
    write("vendors/nvidia.icd", "libnvidia-opencl.so.1\n")
    assert listed(env) == (["Pretend GPU"], "")


@pytest.mark.parametrize("variable", ["OCL_ICD_VENDORS", "OCL_ICD_FILENAMES"])
def test_the_users_choice_of_drivers_stands(variable):
    names, warnings = listed(container(**{variable: "vendors"}))
    assert names == []
    assert f"unset {variable}" in warnings


def test_a_driver_that_offers_no_device_is_not_said_to_be_missing():
    env = container()
    del env["PRETEND_GPUS"]
    assert "is installed but offers no device" in listed(env)[1]


@pytest.mark.parametrize(
    ("files", "advice"), [(NVIDIA, "install NVIDIA's OpenCL driver"), (AMD, "install ROCm's OpenCL runtime")]
)
def test_every_way_of_asking_for_a_device_says_what_to_install(files, advice):
    env = node(files)
    done = drove(f"run {TINY} --out out.h5", ranks=2 if FULL else 0, env=env)
    assert [advice in line for line in done.stderr.splitlines() if "warning: a node has" in line] == [True]
    for options in ["--backend opencl", "--backend both", "--device 0"][: 3 if FULL else 1]:
        assert advice in errors(drove(f"run {TINY} --out other.h5 {options}", code=1, env=env))[0]
    assert advice in drove("devices", env=env).stderr


def test_a_gpu_of_one_vendor_does_not_hide_the_lack_of_anothers():
    env = container(PRETEND_GPUS="08")
    node(AMD)
    warnings = listed(env)[1]
    assert "AMD GPU" in warnings
    assert "NVIDIA" not in warnings
    assert "install ROCm's" in errors(drove(f"run {TINY} --out out.h5 --device Instinct", code=2, env=env))[0]


@pytest.mark.parametrize(
    ("facts", "advice"),
    [
        ("PCI_CLASS=30200\nPCI_ID=10DE:2330", "install NVIDIA's kernel driver"),
        ("DRIVER=nouveau\nPCI_CLASS=30000\nPCI_ID=10DE:2684", "install NVIDIA's kernel driver"),
        ("PCI_CLASS=120000\nPCI_ID=1002:74A1", "install the amdgpu kernel driver"),
        ("DRIVER=nvidia\nPCI_CLASS=30200\nPCI_ID=10DE:2330", None),  # a container that was not given it
        ("DRIVER=vfio-pci\nPCI_CLASS=30200\nPCI_ID=10DE:2330", None),
        ("PCI_CLASS=68000\nPCI_ID=10DE:22A3", None),  # a switch
        ("PCI_CLASS=30000\nPCI_ID=1002:515E", None),  # a server's console
    ][:: 1 if FULL else 3],
)
def test_a_gpu_without_its_kernel_driver_is_told_from_other_pci_devices(facts, advice):
    write("sys/bus/pci/devices/0000:01:00.0/uevent", f"{facts}\n")
    warnings = listed(node([]))[1]
    assert advice in warnings if advice else warnings == ""


@pytest.mark.parametrize(
    ("files", "variable", "hiding", "showing"),
    [
        (NVIDIA, "CUDA_VISIBLE_DEVICES", ["", "-1", "NoDevFiles", "1"], ["0", "GPU-8932f937"]),
        (AMD, "ROCR_VISIBLE_DEVICES", ["", "-1"], ["0"]),
        (AMD, "GPU_DEVICE_ORDINAL", ["-1"], []),
        (NVIDIA + AMD, "PRETEND_GPUS", [""], ["0", "8"]),  # the cgroup
    ],
)
def test_a_hidden_gpu_raises_no_alarm(files, variable, hiding, showing):
    for value in hiding if FULL else hiding[:1]:
        assert listed(node(files, **{variable: value})) == ([], "")
    for value in showing if FULL else showing[:1]:
        assert "OpenCL does not list" in listed(node(files, **{variable: value}))[1]


def test_a_job_that_wants_no_gpu_raises_no_alarm():
    env = node(NVIDIA + AMD)
    for line in [f"{TINY} --backend cpu", "walker --steps 3"]:
        assert "warning" not in drove(f"run {line} --out out.h5 --overwrite", env=env).stderr
