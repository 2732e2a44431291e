"""`drove plot` as a command: its files, its guards, and the Python that it starts."""

import os
import shutil
import signal
import subprocess
import sys
from pathlib import Path

import h5py
import pytest
from harness import DROVE, command, drove, errors, execute, files_here, run, size, wait_until
from PIL import Image
from reports import Page, words_in
from reports import command as package

SMALL = f"sir {size(16)} --steps 5 --series-every 0 --reduce Infected:max --vary infection_rate=0.1,0.5 --reps 2"
FIGURE = "response-infected-max"


@pytest.fixture(autouse=True)
def _with_this_python(monkeypatch):
    monkeypatch.setenv("DROVE_PYTHON", sys.executable)


@pytest.fixture(scope="module")
def small(tmp_path_factory):
    path = tmp_path_factory.mktemp("small") / "small.h5"
    run(SMALL, path)
    return path


def contents():
    return {path: path.read_bytes() for path in Path().rglob("*") if path.is_file()}


def test_a_moved_program_writes_a_report_that_needs_nothing_else(small):
    for folder in ("elsewhere", "scratch"):
        os.mkdir(folder)
    moved = shutil.copy(DROVE, "elsewhere")
    for name in ("plot", "numpy", "h5py", "sitecustomize", "signal"):
        Path(f"{name}.py").write_text("open('imported', 'w')")
    Path("matplotlibrc").write_text("text.usetex: True")
    env = {"PYTHONPATH": f":.:{os.getcwd()}", "TMPDIR": "scratch", "MPLBACKEND": "module://absent"}
    done = drove(f"plot {small} --out a/r.html --figures a/b", program=moved, env=env)

    page = Page("a/r.html")
    assert done.stdout.startswith(f"wrote a/r.html with {len(page.svgs)} figure")
    assert "Infected:max by infection_rate" in words_in(page.svgs[0])
    assert all(address.startswith(("data:", "#")) for address in page.addresses)
    assert Image.open(f"a/b/{FIGURE}.png").width == 840
    assert len(os.listdir("a/b")) == len(page.svgs)
    assert not Path("imported").exists()
    assert os.listdir("scratch") == []


def test_text_from_the_file_stays_text():
    nasty = r"_</pre><script>alert(1)</script> $\frac{$ & 'é"
    Path("fail.sh").write_text('[ $1 = 2 ] && { printf "<img src=//x>\\033[0m" >&2; exit 1; }; echo "&$\\x$"; echo $1')
    Path("s.toml").write_text(f"""model = "command"
        run = {{ steps = 0 }}
        [command]
        argv = ["sh", "{{spec_dir}}/fail.sh", "{{n}}"]
        stats = ['&$\\x$']
        params.n = {{ type = "int", default = 0, min = 0, max = 9 }}
        params.way = {{ type = "choice", default = "b", choices = ['''{nasty}''', "b"] }}
        [[block]]
        factors = [{{ param = "n", values = [0, 1, 2] }}, {{ param = "way", levels = "all" }}]""")
    run("s.toml", "<b>.h5", code=3)
    drove("plot '<b>.h5' --out r.html --figures f --format svg")

    page = Page("r.html")
    assert not {"script", "b"} & set(page.tags)
    assert page.tags.count("img") == len(page.svgs)
    for text in (nasty, "<b>.h5", "<img src=//x>"):
        assert any(text in piece for piece in page.text)
    assert {nasty, r"&$\x$:final"} <= set(words_in(page.svgs[0]))
    assert Path("f/response-x-final.svg").read_bytes() == page.svgs[0]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("in.h5", "--out REPORT.html"),
        ("in.h5 --out r.html --format svg", "--figures"),
        ("in.h5 --figures f --format sgv", "'svg'"),
        ("absent.h5 --out r.html", "cannot read absent.h5"),
        ("in.h5 --out r.html --column infected:max", "did you mean 'Infected:max'"),
    ],
)
def test_bad_usage_is_refused(small, options, message):
    shutil.copy(small, "in.h5")
    assert message in errors(drove(f"plot {options}", code=2))[0]
    assert files_here() == ["in.h5"]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("in.h5 --out=in.h5 --overwrite", "is the file that is to be drawn"),
        ("in.h5 --out=link.html --overwrite", "is the file that is to be drawn"),
        ("in.h5 --out=mine.html --overwrite", "is not a report"),
        ("in.h5 --out=r.html --figures=mine --overwrite", "is not a figure"),
        ("in.h5 --out=mine --overwrite", "is a folder"),
        ("in.h5 --out=r.png", "--figures"),
        ("in.h5 --out=absent/r.html", "there is no folder"),
        ("in.h5 --out=f --figures=f", "the figures go there too"),
        ("in.h5 --figures=mine.html", "is not a folder"),
        ("mine.html --out=r.html", "not in HDF5's format"),
        ("other.h5 --out=r.html", "was not written by"),
        ("cut.h5 --out=r.html", "is damaged"),
        ("lacking.h5 --out=r.html", "is damaged"),
    ],
)
def test_no_slip_costs_a_file(small, capsys, options, message):
    shutil.copy(small, "in.h5")
    os.symlink("in.h5", "link.html")
    os.mkdir("mine")
    Path("mine.html").write_text("<!DOCTYPE html>\n<p>My thesis")
    Image.new("RGB", (4, 4)).save(f"mine/{FIGURE}.png")
    Path("cut.h5").write_bytes(small.read_bytes()[:5000])
    h5py.File("other.h5", "w").close()
    with h5py.File(shutil.copy(small, "lacking.h5"), "r+") as file:
        del file["summary/Infected:max:mean"]
    before = contents()
    assert package.main(options.split()) == 2
    assert message in capsys.readouterr().err
    assert contents() == before


@pytest.mark.parametrize("options", ["--out=r.html", "--figures=f", "--figures=f --format=svg"])
def test_its_own_files_are_replaced_only_on_request(small, capsys, options):
    words = [str(small), *options.split()]
    assert package.main(words) == 0
    first = contents()
    assert package.main(words) == 2
    assert "use --overwrite" in capsys.readouterr().err
    for path, content in first.items():
        path.write_bytes(content + b"older")
    assert package.main([*words, "--overwrite"]) == 0
    assert contents() == first


def test_a_file_too_large_for_the_disk_leaves_nothing():
    """The limit of 24 KiB admits each of the Python sources, which are unpacked first, but not a report with series."""
    run(SMALL.replace("--series-every 0", "--series-every 1"), "series.h5")
    limited = ["sh", "-c", 'trap "" XFSZ; ulimit -f 48; exec "$@"', "sh"]
    done = execute([*limited, *command("plot series.h5 --out r.html --figures . --format svg")], code=1)
    assert "cannot write r.html: File too large" in errors(done)[0]
    assert files_here() == ["series.h5"]


def test_missing_packages_are_named_with_ways_to_get_them(small):
    os.mkdir("broken")
    Path("broken/numpy.py").write_text("raise ImportError(name='numpy')")
    env = {"PYTHONPATH": "broken", "DROVE_PYTHON": "/absent/python", "PATH": "/absent"}
    done = drove(f"plot {small} --out r.html", code=1, env=env)
    assert "DROVE_PYTHON is passed over: /absent/python cannot be started" in done.stderr
    for words in ("/usr/bin/python3 has no numpy", "apt install", "pip install", "conda install"):
        assert words in errors(done)[0]
    assert files_here() == ["broken"]


def test_a_python_that_cannot_do_it_gives_way_to_the_next(small):
    Path("python3").write_text(f'#!/bin/sh\necho used > used; exec {sys.executable} "$@"')
    os.chmod("python3", 0o755)
    done = drove(f"plot {small} --out r.html", env={"DROVE_PYTHON": "/bin/true", "PATH": f"{os.getcwd()}:/usr/bin"})
    assert "/bin/true ended with exit code 0" in done.stderr
    assert files_here() == ["python3", "r.html", "used"]


def test_a_stop_ends_python_and_clears_up(small):
    for folder in ("slow", "scratch"):
        os.mkdir(folder)
    Path("slow/numpy.py").write_text("import time; open('started', 'w'); time.sleep(600)")
    env = {**os.environ, "PYTHONPATH": "slow", "TMPDIR": "scratch"}
    with subprocess.Popen(command(f"plot {small} --out r.html"), env=env, stderr=subprocess.PIPE) as job:
        wait_until(job, Path("started").exists)
        job.terminate()
        assert job.communicate(timeout=100) == (None, b"")
    assert job.returncode == -signal.SIGTERM
    assert os.listdir("scratch") == []
