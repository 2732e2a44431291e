import random
from collections import defaultdict

import pytest
from harness import FULL

# These guard the bits and the released files, or take their own samples.
UNSAMPLED = ("test_golden", "same_bits", "test_released_files", "test_docs")


def pytest_collection_modifyitems(config, items):
    """Of each test's cases, the default run takes a seeded quarter. The full run and -k take them all."""
    if FULL or config.option.keyword:
        return
    cases = defaultdict(list)
    for item in items:
        if not item.path.stem.endswith(UNSAMPLED) and not item.get_closest_marker("skipif"):
            cases[f"{item.path.stem}.{item.originalname}"].append(item)
    left_out = [item for name, each in cases.items() for item in random.Random(name).sample(each, 3 * len(each) // 4)]
    config.hook.pytest_deselected(items=left_out)
    items[:] = [item for item in items if item not in left_out]


@pytest.fixture(autouse=True)
def _in_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
