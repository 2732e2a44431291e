"""An installed tree, the .deb and a clone all work with the checkout and its build gone."""

import gzip
import os
import re
import shutil
from pathlib import Path

import pytest
from harness import BUILD, DROVE, EXAMPLE, MPIRUN, ROOT, drove, execute, full_only, install


def without_checkout():
    """The start of a command that sees empty folders in place of the checkout and the build."""
    unshare = ["unshare", "--mount", *([] if os.geteuid() == 0 else ["--map-root-user"])]
    if (tried := execute([*unshare, "true"], code=None)).returncode:
        why = f"hiding the checkout needs a mount namespace: {tried.stderr.strip()}"
        (pytest.fail if os.environ.get("DROVE_NAMESPACES") == "need" else pytest.skip)(why)
    hide = 'mount -t tmpfs none "$1" && mount -t tmpfs none "$2" && shift 2 && exec "$@"'
    start = [*unshare, "sh", "-c", hide, "sh", BUILD, ROOT]
    execute([*start, "sh", "-c", '! test -e "$0" && ! test -e "$1"', DROVE, EXAMPLE])
    return start


def use_as_a_newcomer(prefix, reference):
    """The main job, a model of one's own and a report, with only the prefix to go on and nothing cached."""
    outside = without_checkout()
    env = {"PATH": f"{prefix}/bin:{os.environ['PATH']}", "DROVE_CACHE_DIR": str(Path("cache").resolve())}

    def call(*words):
        return execute([*outside, *words], env=env).stdout

    jobs = Path(re.search(r"scripts are in (.*)\.\n", call("drove", "--help"))[1])
    assert jobs == prefix / "share/drove/jobs"
    call(*MPIRUN, "-np", "2", "drove", "run", jobs / "examples/sir_sweep.toml", "--out", "sir.h5")
    assert "160 of 160 runs done: 160 ok" in call("drove", "show", "sir.h5")
    drove(f"diff sir.h5 {reference}")
    call("drove", "model", "new", "serial", "mine")
    call("drove", "run", "mine.toml", "--out", "mine.h5")
    assert re.search(r"(\d+) of \1 runs done: \1 ok", call("drove", "show", "mine.h5"))
    call("drove", "plot", "sir.h5", "--out", "sir.html")
    assert "<img" in Path("sir.html").read_text()


@pytest.fixture(scope="module")
def reference(tmp_path_factory):
    path = tmp_path_factory.mktemp("reference") / "sir.h5"
    drove(f"run {EXAMPLE} --out {path}", program=DROVE)
    return path


@pytest.fixture(scope="module")
def moved(tmp_path_factory):
    folder = tmp_path_factory.mktemp("installed")
    return install(folder / "first prefix").rename(folder / "second prefix")


@pytest.fixture(scope="module")
def package(tmp_path_factory):
    libraries = re.search(r'CPACK_DROVE_LIBRARIES "(.*)"', (BUILD / "CPackConfig.cmake").read_text())[1].split(";")
    if not shutil.which("dpkg-shlibdeps") or not all(path.startswith(("/usr/lib", "/lib")) for path in libraries):
        pytest.skip("a .deb needs dpkg-dev, and a build on the system's own libraries")
    folder = tmp_path_factory.mktemp("package")
    execute(["cpack", "--config", BUILD / "CPackConfig.cmake", "-B", folder])
    [path] = folder.glob("drove_*.deb")
    return path


def test_an_installed_tree_works_after_a_move(moved, reference):
    use_as_a_newcomer(moved, reference)


def test_no_installed_file_names_the_checkout_or_the_first_prefix(moved):
    program = Path(shutil.copy(moved / "bin/drove", "."))
    execute(["strip", program])
    for path in [program, *(path for path in moved.glob("[!b]*/**/*") if path.is_file())]:
        for place in [f"{ROOT}/", f"{BUILD}/", "first prefix"]:
            assert place.encode() not in path.read_bytes(), path


def test_neither_program_looks_for_libraries_in_the_current_folder(moved):
    for program in [DROVE, moved / "bin/drove"]:
        for search_path in re.findall(r"Library r(?:un)?path: \[(.*)\]", execute(["readelf", "-d", program]).stdout):
            assert all(entry.startswith(("/", "$ORIGIN")) for entry in search_path.split(":")), search_path


@full_only
def test_every_installed_example_has_the_files_that_it_reads(moved):
    examples = moved / "share/drove/jobs/examples"
    names = sorted(path.relative_to(EXAMPLE.parent) for path in EXAMPLE.parent.rglob("*.toml"))
    assert EXAMPLE.relative_to(EXAMPLE.parent) in names
    outside = without_checkout()
    for name in names:
        # These cannot be planned until their program is built or installed.
        if name.parent.name in ["fortran", "lammps", "mesa", "ngspice"]:
            for path in (EXAMPLE.parent / name.parent).iterdir():
                assert ".h5" in path.suffixes or (examples / name.parent / path.name).exists(), path
        else:
            execute([*outside, moved / "bin/drove", "plan", examples / name])


def test_every_installed_model_parses_with_the_installed_headers_alone(moved):
    models = sorted((moved / "share/drove/kernels/models").iterdir())
    assert [path.name for path in models] == sorted(path.name for path in (ROOT / "kernels/models").iterdir())
    models += sorted((moved / "share/drove/jobs/examples/models").glob("*.c"))
    assert "schelling.c" in [path.name for path in models]
    execute(["cc", "-std=c11", "-D_GNU_SOURCE", "-fsyntax-only", f"-I{moved}/include/drove", *models])


def test_the_installed_manual_has_all_that_it_links_to_and_the_man_page_all_that_it_lists(moved):
    for page in [ROOT / "README.md", *(ROOT / "docs").rglob("*.md")]:
        copy = moved / "share/doc/drove" / page.relative_to(ROOT)
        for target in re.findall(r"\]\(([\w./-]+)[#)]", copy.read_text()):
            assert (copy.parent / target).exists() == (page.parent / target).exists(), f"{page} links to {target}"
    rendered = execute(["man", "-M", moved / "share/man", "drove"], env={"MANWIDTH": "200"}).stdout
    folders = re.findall(r"^ +((?:share|include)/\S+)", rendered, re.MULTILINE)
    assert folders
    assert all((moved / folder).is_dir() for folder in folders)


@full_only
def test_the_package_works_as_it_unpacks(package, reference):
    execute(["dpkg-deb", "--extract", package, "root"])
    usr = Path("root/usr").resolve()
    assert "path: [" not in execute(["readelf", "-d", usr / "bin/drove"]).stdout
    assert (
        gzip.decompress((usr / "share/man/man1/drove.1.gz").read_bytes()).decode()
        == drove("--man", program=DROVE).stdout
    )
    assert (usr / "share/bash-completion/completions/drove").exists()
    use_as_a_newcomer(usr, reference)


@full_only
def test_the_package_asks_for_every_library_and_program_that_it_uses(package):
    def named_in(field):
        return set(re.findall(r"(?:^|[,|] )([\w.+-]+)", execute(["dpkg-deb", "--field", package, field]).stdout))

    def owners(pattern):
        return {line.split(":")[0] for line in execute(["dpkg-query", "--search", pattern]).stdout.splitlines()}

    libraries = re.findall(r"Shared library: \[(.*)\]", execute(["readelf", "-d", DROVE]).stdout)
    assert len(libraries) > 4
    for needed in [
        *(f"*/{name}" for name in libraries),
        "/usr/bin/mpirun.openmpi",
        "/usr/bin/gcc",
        "/usr/include/stdio.h",
    ]:
        assert owners(needed) & named_in("Depends"), needed
    assert named_in("Recommends") == {"python3-h5py", "python3-matplotlib"}
    assert "Inst drove" in execute(["apt-get", "install", "--simulate", "--reinstall", package]).stdout


def test_the_spack_package_has_the_version_of_the_program():
    recipe = (ROOT / "jobs/packaging/spack_repo/drove/packages/drove/package.py").read_text()
    assert re.search(r'version\("(.*)"\)', recipe)[1] in drove("--version", program=DROVE).stdout.split()


@full_only
def test_the_apptainer_definition_copies_all_that_the_build_and_the_install_read():
    Path("source").mkdir()
    for name in re.findall(r"^ +(\S+) /source/$", (ROOT / "jobs/packaging/drove.def").read_text(), re.MULTILINE):
        (shutil.copytree if (ROOT / name).is_dir() else shutil.copy)(ROOT / name, Path("source", name))
    execute(["cmake", "-S", "source", "-B", "build"])
    installed = set(re.findall(rf'"({Path("source").resolve()}/[^"]+)"', Path("build/cmake_install.cmake").read_text()))
    assert installed
    assert all(Path(path).exists() for path in installed)


@full_only
def test_a_clone_builds_installs_and_works_once_it_is_deleted(reference):
    if not (ROOT / ".git").exists():
        pytest.skip("this copy of the source is not a git repository")
    execute(["git", "clone", "--quiet", f"file://{ROOT}", "clone"])
    execute(["cmake", "-S", "clone", "-B", "clone/build"])
    execute(["cmake", "--build", "clone/build", "--parallel", str(os.cpu_count())])
    prefix = install(Path("first prefix"), "clone/build").rename(Path("second prefix").resolve())
    shutil.rmtree("clone")
    use_as_a_newcomer(prefix, reference)


@full_only
def test_a_serial_hdf5_is_refused_at_once_with_what_to_do():
    if not shutil.which("apt-get") or execute(["apt-get", "download", "libhdf5-dev"], code=None).returncode:
        pytest.skip("Debian's serial HDF5 cannot be fetched")
    execute(["dpkg-deb", "--extract", *Path().glob("libhdf5-dev*.deb"), "serial"])
    [serial] = Path("serial").resolve().glob("usr/lib/*/hdf5/serial")
    said = " ".join(execute(["cmake", "-S", ROOT, "-B", "build", f"-DHDF5_ROOT={serial}"], code=1).stderr.split())
    assert re.search(f"The HDF5 in {re.escape(str(serial))}\\S* is serial", said), said
    assert "apt install libhdf5-openmpi-dev" in said
