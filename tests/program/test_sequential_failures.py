"""A mistake in a sequential model's rule fails that run alone, with a note that names it."""

import pytest
from harness import FULL, notes, run
from sequential_models import assert_same, only_in_full, write_model

# A search for neighbours need not say which it was.
SEARCH, LOOP = "", "a loop over edges"
TAKE_AGENTS = ["remove_agent", "copy_agent", "move_to", "move_by", "swap_places", "cell_of", "distance_to", "offset_to"]
TAKE_AGENTS += [SEARCH, SEARCH, SEARCH, "nearest", "add_edge", "edge_between", "degree_of", "in_degree_of"]
TAKE_AGENTS += ["draw_linked", "draw_edge_of", LOOP, LOOP]
TAKE_EDGES = ["cut_edge", "edge_from", "edge_to", "other_end"]
# By their numbers in the model.
ANYWHERE = {
    **{10 + at: f"{name} was given NULL for an agent" for at, name in enumerate(TAKE_AGENTS)},
    **{40 + at: f"{name} was given an agent that has been removed" for at, name in enumerate(TAKE_AGENTS)},
    **{70 + at: f"{name} was given NULL for an edge" for at, name in enumerate(TAKE_EDGES)},
    **{80 + at: f"{name} was given an edge that has been cut" for at, name in enumerate(TAKE_EDGES)},
    **dict.fromkeys(range(90, 97), "NULL"),
    100: "a cell outside the world",
    101: "a reach must be at least 0",
    102: "no other cell in reach",
    103: "no living agent with that id",
    104: "add_agent needs one of TYPES",
    105: "a type must be ANY, or one of TYPES",
    106: "a draw's name must be from 0 to 31",
    107: "the same agent for both ends",
    108: "at neither end",
    109: "in the past",
    110: "in the past",
    111: "not a number",
    112: "scheduled for an agent that has been removed",
    113: "gave up",
}
MISTAKES = {
    "": ANYWHERE
    | {97: "move_to was given NULL for a cell", 98: "NULL for a cell", 115: "the grid is full"}
    | {118: "a cell that holds another", 119: "outside the world", 120: "draw_empty_cell found the grid full"},
    "IN_PLANE": ANYWHERE | {118: "not finite", 119: "not finite"},
}
REFUSAL, TOO_MANY_AGENTS, TOO_MANY_EDGES, TOO_MANY_EVENTS, CRASH, HANG, ECHO, EXPLOSION = (
    *range(114, 118),
    *range(121, 125),
)
OK, FAILED, TIMED_OUT = 1, 3, 5
PLACES = [("stage", 3), ("setup", 0), ("event", 3), ("action", 3), ("measure", 3)]


@pytest.mark.parametrize("space", list(MISTAKES)[: 1 + FULL])
@pytest.mark.parametrize(("where", "tick"), PLACES if FULL else PLACES[:2])
def test_each_mistake_is_named_alike_on_the_cpu_and_on_a_device(space, where, tick):
    mistakes = MISTAKES[space]
    numbers = ",".join(map(str, [0, *mistakes, 999]))
    study = f"{write_model('blunders', space)} --vary mistake={numbers} --set where={where} --set when={tick}"
    results = assert_same(f"{study} --steps 5 --act prod@3", "--backend opencl", code=3)
    assert (results["execution/backend"] == 2).all()
    assert list(results["status"].flat) == [OK, *[FAILED] * len(mistakes), OK]
    assert list(results["ticks"].flat) == [5, *[tick] * len(mistakes), 5]
    assert results["Luck:final"][-1] == results["Luck:final"][0] > 0
    for note, cause in zip(notes().values(), mistakes.values(), strict=True):
        assert note.startswith(f"failed at tick {tick}: ")
        assert cause in note
        assert "again" not in note


def test_a_refusal_is_noted_and_the_run_goes_on():
    study = f"{write_model('blunders')} --set mistake={REFUSAL} --set where=action --act prod@3 --steps 5"
    assert assert_same(study, "--backend opencl")["ticks"].item() == 5
    assert "not now" in notes()[0]


@pytest.mark.parametrize(
    ("limit", "mistake", "enough"),
    [("max_agents", 120, 9), ("max_edges", TOO_MANY_EDGES, 6), ("max_events", TOO_MANY_EVENTS, 21)],
)
def test_a_limit_may_be_reached_but_not_passed(limit, mistake, enough):
    study = f"{write_model('blunders')} --set mistake={mistake} --vary {limit}={enough - 1},{enough} --steps 5"
    assert_same(study, "--backend opencl", code=3)
    assert {at for at, note in notes().items() if f"raise {limit}" in note} == {0}


def test_a_start_that_cannot_be_made_fails_at_tick_0():
    study = f"{write_model('blunders')} --zip --vary num_red=9,10,5 --vary max_agents=0,0,4 --steps 5"
    assert list(assert_same(study, "--backend opencl", code=3)["ticks"].flat) == [5, 0, 0]
    assert "the grid is full" in notes()[1]
    assert "raise max_agents" in notes()[2]


def test_a_crash_and_a_hang_end_their_own_runs():
    study = f"{write_model('blunders')} --vary mistake=0,{CRASH},{HANG},0 --steps 5 --timeout 0.3"
    results = run(f"{study} --backend cpu --threads 1", code=3)
    assert list(results["status"].flat) == [OK, FAILED, TIMED_OUT, OK]
    assert notes()[1].startswith("failed at tick 3: a rule crashed with SIGSEGV")
    assert notes()[2] == "timed out at tick 3 of 5"
    assert results["digest"][0] == results["digest"][3]


@only_in_full
def test_endless_events_and_an_exploding_population_fail_with_no_limit_set():
    study = f"{write_model('blunders', 'IN_PLANE')} --vary mistake={ECHO},{EXPLOSION},0 --steps 5"
    assert list(run(f"{study} --backend cpu --threads 1", code=3)["status"].flat) == [FAILED, FAILED, OK]
    assert "events keep scheduling others with no delay" in notes()[0]
    assert "too many agents" in notes()[1]
