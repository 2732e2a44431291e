"""A damaged results file gets a message from every command, and never a crash, a hang or a wrong answer."""

import itertools
import random
import re
import shutil
from pathlib import Path

import h5py
import pytest
from harness import FULL, ROOT, drove, errors, execute, files_here, read

STUDY = "probe --steps 6 --reps 3 --vary offset=1,2 --backend cpu"
READERS = [
    "show bad.h5",
    "show bad.h5 --spec",
    "export bad.h5 --table series",
    "diff bad.h5 bad.h5",
    "replay bad.h5 --out new.h5",
    "plot bad.h5 --out new.html",
    "merge bad.h5 --out new.h5",
    f"run {STUDY} --out bad.h5 --resume",
]


@pytest.fixture(scope="module")
def made(tmp_path_factory):
    folder = tmp_path_factory.mktemp("whole")
    drove(f"run {STUDY} --out {folder}/whole.h5")
    for index in range(2):
        drove(f"run {STUDY} --shard {index}/2 --out {folder}/s{index}.h5")
    drove(f"merge {folder}/s0.h5 {folder}/s1.h5 --out {folder}/merged.h5")
    return folder


def flipped(data, place):
    return data[:place] + bytes([data[place] ^ 16]) + data[place + 1 :]


def zero_tail(data, count):
    return data[:-count] + bytes(count)


def without_checksums(path):
    """As the first release wrote it."""
    h5py.File(shutil.copy(path, "plain.h5"), "r+").close()
    assert Path("plain.h5").stat().st_size < path.stat().st_size
    return Path("plain.h5").read_bytes()


def expect_refusal(line, data):
    Path("bad.h5").write_bytes(data)
    (message,) = errors(drove(line, code=2))
    assert "bad.h5 is damaged" in message
    assert Path("bad.h5").read_bytes() == data
    assert not [name for name in files_here() if name.startswith("new")]


@pytest.mark.parametrize("line", READERS)
def test_every_command_refuses_each_sort_of_damage(made, line):
    data = (made / "whole.h5").read_bytes()
    with h5py.File(made / "whole.h5") as file:
        in_a_series = file["Clock"].id.get_offset() + 20
    for damaged in [data[:-9], zero_tail(data, 4096), bytes(512) + data[512:], flipped(data, in_a_series)]:
        expect_refusal(line, damaged)


@pytest.mark.parametrize("name", ["whole.h5", "merged.h5"])
def test_a_flipped_bit_is_found_in_any_dataset_or_between_them(made, name):
    data, chance = (made / name).read_bytes(), random.Random(1)
    with h5py.File(made / name) as file:
        paths = ["status", "offset", "seed", "Clock:max", "execution/rank", "summary/Clock:max:sd", "summary/done"]
        places = [file[path].id.get_offset() for path in (read(made / name) if FULL else paths)]
    places += [data.index(b'model = "probe"'), data.index(b"pending|ok")]
    for place in places + chance.sample(range(len(data) - 32), 400 if FULL else 10):
        expect_refusal("show bad.h5", flipped(data, place))


def test_a_shard_with_a_zeroed_tail_is_named_wherever_it_comes(made):
    checked, plain = (made / "s1.h5").read_bytes(), without_checksums(made / "s1.h5")
    from_the_spec = len(plain) - plain.index(b'model = "probe"')
    for data in [zero_tail(checked, 100), zero_tail(plain, from_the_spec), zero_tail(plain, len(plain) // 2)]:
        expect_refusal(f"merge {made}/s0.h5 bad.h5 --out new.h5", data)
        expect_refusal(f"merge bad.h5 {made}/s0.h5 --out new.h5", data)


def test_a_heap_on_which_hdf5_would_crash_or_spin_is_refused_with_no_checksums(made):
    data = without_checksums(made / "whole.h5")
    first_object = data.index(b"GCOL") + 16
    for spoilt in [bytes(16), b"\1\0\0\0\0\0\0\0\0\0\0\x10\0\0\0\0"]:
        expect_refusal("show bad.h5", data[:first_object] + spoilt + data[first_object + 16 :])


def test_so_is_a_rank_that_would_be_listed_with_millions_before_it(made):
    with h5py.File(made / "whole.h5") as file:
        place = file["execution/rank"].id.get_offset() + 2
    expect_refusal("show bad.h5 --json", flipped(without_checksums(made / "whole.h5"), place))


def damage_of(data, chance):
    place, count = chance.randrange(len(data)), chance.choice([8, 512, 4096, len(data) // 3])
    zeroed = data[:place] + bytes(len(data[place : place + count])) + data[place + count :]
    return chance.choice(
        [data[:place], bytes(count) + data[count:], zeroed, zero_tail(data, count), flipped(data, place)]
    )


def test_damage_to_a_file_of_the_first_release_gives_one_message_or_a_result():
    shutil.copytree(ROOT / "tests/released/format1", ".", dirs_exist_ok=True)
    execute(["tar", "-xf", "results.tar.xz", "--no-same-owner", "shard_0.h5"])
    drove("run sweep.toml --shard 1/2 --out other.h5 --backend cpu")
    data, chance = Path("shard_0.h5").read_bytes(), random.Random(1)
    # HDF5 1.10 frees wild pointers if it sorts a group whose heap of links is damaged.
    heaps = [flipped(data, block.start() + 30) for block in re.finditer(b"FHDB", data)]
    copies = (heaps if FULL else heaps[:2]) + [damage_of(data, chance) for _ in range(200 if FULL else 4)]
    lines = ["show bad.h5", "export bad.h5", "diff bad.h5 shard_0.h5", "replay bad.h5 --out new.h5 --overwrite"]
    lines += [f"merge {shards} --out new.h5 --overwrite" for shards in ["bad.h5 other.h5", "other.h5 bad.h5"]]
    for damaged, line in itertools.product(copies, [*lines, "run sweep.toml --shard 0/2 --out bad.h5 --resume"]):
        Path("bad.h5").write_bytes(damaged)
        # This makes the C library hand out memory that is not zeros.
        done = drove(line, code=None, env={"MALLOC_PERTURB_": "85"})
        assert (done.returncode, len(errors(done))) in [(0, 0), (1, 0), (1, 1), (2, 1), (3, 0), (3, 1)], done.stderr
        assert damaged not in heaps or "cannot read its structure" not in done.stderr
        assert "free()" not in done.stderr


def test_a_damaged_file_can_be_read_as_it_is_once_repacked(made):
    with h5py.File(made / "whole.h5") as file:
        place = file["Clock:max"].id.get_offset() + 4 * 8
    Path("bad.h5").write_bytes(flipped((made / "whole.h5").read_bytes(), place))
    assert "config 1, replicate 1 fails its checksum" in drove("export bad.h5", code=2).stderr
    execute(["h5repack", "bad.h5", "repacked.h5"])
    assert "Clock:max at config 1, replicate 1" in drove(f"diff {made}/whole.h5 repacked.h5", code=1).stdout
