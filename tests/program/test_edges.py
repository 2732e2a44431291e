"""Edges with fields and layers, and rules that add and cut them, against a plain Python version of ties.c."""

from pathlib import Path

import pytest
from draws import EDGE, INITIAL, NEW_EDGE, PAIR, Draws, digest_term, stage_stream
from harness import ROOT, drove, full_only, notes, read, replayed, run
from reports import Drawn

KIN, PALS = 0, 1
COLUMNS = ["weight", "age", "strength", "mark"]


def fold(memory, news):
    return (memory * 31 + news) % 10007


def edges_at(states, tick):
    """By layer and ends."""
    rows = zip(*(states[f"edges/{name}"][tick].tolist() for name in ["layer", "from", "to", *COLUMNS]), strict=True)
    return {row[:3]: list(row[3:]) for row in rows if row[1] >= 0}


class Ties:
    def __init__(self, seed, memory, edges, is_directed):
        self.seed, self.memory, self.edges, self.is_directed = int(seed), memory, edges, is_directed
        self.sent = []

    def key(self, layer, a, b):
        return (layer, a, b) if self.is_directed else (layer, min(a, b), max(a, b))

    def links(self, me):
        found = [(layer, a) for layer, a, b in self.edges if b == me]
        return sorted(found + [(layer, b) for layer, a, b in self.edges if a == me and not self.is_directed])

    def luck(self, key, tick, stream, count):
        layer, a, b = key
        return Draws(self.seed ^ (layer << 28 | b), a, tick, stream).integer(0, count)

    def new_edge(self, key, tick, stream):
        return [2, 0, 0.5 + key[0], self.luck(key, tick, stream + NEW_EDGE, 1000) + self.memory[key[1]]]

    def settle(self, added, cut, tick, stream):
        for key in added - set(self.edges):
            self.edges[key] = self.new_edge(key, tick, stream)
        self.edges = {key: edge for key, edge in self.edges.items() if key not in cut}

    def befriend(self, tick):
        stream, added, cut, new, sent = stage_stream(0), set(), set(), [], []
        for me, before in enumerate(self.memory):
            heard, links = 0, self.links(me)
            for layer, other in links:
                luck = self.luck((layer, me, other), tick, stream + PAIR, 9)
                _, age, _, mark = self.edges[self.key(layer, other, me)]
                heard = fold(heard, self.memory[other] + mark + age + layer + luck)
                cut |= {self.key(layer, other, me)} if luck == 0 else set()
            other = Draws(self.seed, me, tick, stream).integer(1, len(self.memory))
            memory = fold(fold(before, heard + len(links) + ((PALS, other) in links)), self.memory[other])
            for sender in [sender for sender, to in self.sent if to == me]:
                memory = fold(memory, sender)
            pals = [end for layer, end in links if layer == PALS]
            added |= {self.key(PALS, pals[0], pals[-1])} if len(pals) > 1 else set()
            added |= {self.key(PALS, me, other)} if other != me else set()
            cut |= {self.key(PALS, me, other)} if memory % 3 == 0 else set()
            new.append(memory)
            sent.append((me, other))
        self.memory, self.sent = new, sent
        self.settle(added, cut, tick, stream)

    def step(self, tick):
        self.befriend(tick)
        for turn in range(2):
            for key, (weight, age, strength, mark) in self.edges.items():
                luck = self.luck(key, tick, stage_stream(1 + turn) + EDGE, 50)
                news = self.memory[key[1]] + 2 * self.memory[key[2]] + luck
                self.edges[key] = [weight + 1, age + 1, strength / 2, fold(mark, news)]
            self.edges = {key: edge for key, edge in self.edges.items() if edge[3] % 11 != turn}

    def digest(self):
        terms = [digest_term(1, len(self.memory))] + [digest_term(5, me, 0, to) for me, to in self.sent]
        for me, memory in enumerate(self.memory):
            terms.append(digest_term(2, me, memory))
            for layer, other in self.links(me):
                terms.append(digest_term(4, me << 32 | layer << 28 | other, *self.edges[self.key(layer, other, me)]))
        return sum(terms) % 2**64


@pytest.mark.parametrize("is_directed", [False, True])
def test_edges_change_as_in_a_plain_program(is_directed):
    results, states = replayed(f"ties --set directed={int(is_directed)} --steps 6 --act gather@3")
    plain = Ties(results["seed"].item(), states["memory"][0].tolist(), edges_at(states, 0), is_directed)
    assert sum(layer == PALS for layer, _, _ in plain.edges) == 40 * 4 // 2
    assert all(plain.key(KIN, me, me - 1) in plain.edges for me in range(1, 40, 5))
    assert plain.edges == {key: plain.new_edge(key, 0, INITIAL) for key in plain.edges}
    for tick in range(1, 7):
        plain.step(tick)
        if tick == 3:
            plain.settle({plain.key(KIN, me, 0) for me in range(1, 40)}, set(), tick, 0x10000)
        assert states["memory"][tick].tolist() == plain.memory
        assert edges_at(states, tick) == plain.edges
    assert results["digest"].item() == plain.digest()


def test_snapshots_and_pictures_follow_the_edges():
    Path("ties.toml").write_text('model = "ties"\nrun.steps = 3\nmeasure.snapshots = { ticks = [3] }\n')
    results, states = replayed("ties.toml")
    counts = (states["edges/from"] >= 0).sum(axis=1)
    assert results["snapshots/edge_count"].item() == counts[3] != counts[0]
    for name in ["layer", "from", "to", *COLUMNS]:
        assert (results[f"snapshots/edge.{name}"].ravel()[: counts[3]] == states[f"edges/{name}"][3, : counts[3]]).all()
    assert Drawn("states.h5").line("count-edges")[1].tolist() == counts.tolist()


def test_each_layer_is_generated_apart():
    _, states = replayed("ties --set is_still=1 --set kin_degree=4 --set num_agents=200 --steps 1")
    kin, pals = ({key[1:] for key in edges_at(states, 0) if key[0] == layer} for layer in (KIN, PALS))
    assert len(kin) == len(pals) == 400
    assert len(kin & pals) < 30


def test_each_misuse_fails_its_own_run_and_is_named():
    expected = [
        "cannot join a node to itsel",
        "an edge's end is NOBODY",
        "must be one of EDGE_LAYERS",
        "cannot change its layer",
        "initial_edge can change only its own",
        "neighbour_of needs a number",
        "an id that no node has",
        "over twice as many edges as max_mean_degree has room for",
    ]
    results = run("ties --steps 2 --vary misuse=all", code=None)
    assert (results["status"][:, 0] == 1).tolist() == [True] + [False] * len(expected)
    assert all(words in notes()[at + 1] for at, words in enumerate(expected)), notes()


def test_room_for_edges_changes_nothing_until_it_runs_out():
    results = run("ties --steps 3 --vary max_mean_degree=5,6.5,30,90", code=None)
    assert sorted(notes()) == [0, 1]
    assert "starts with 120 edges, which outgrows max_mean_degree; raise that to at least 6" in notes()[0]
    assert "the edges outgrew max_mean_degree; raise it" in notes()[1]
    assert results["digest"][2] == results["digest"][3] != 0


@full_only
def test_a_layer_cannot_have_the_name_of_another_input():
    Path("mine.c").write_text((ROOT / "tests/models/ties.c").read_text().replace("KIN, kin,", "KIN, initial,"))
    assert "cannot call a layer initial" in drove("plan mine.c --isa baseline", code=2).stderr


def spec_with(**lists):
    for name, text in lists.items():
        Path(f"{name}.csv").write_bytes(text.encode())
    inputs = "".join(f'{name} = "{name}.csv"\n' for name in lists)
    settings = "[set]\nis_still = true\n[run]\nsteps = 1\n"
    Path("ties.toml").write_text(f'model = "ties"\n{settings}[inputs]\n{inputs}')
    return "ties.toml"


@pytest.mark.parametrize(
    "kin",
    [
        "from,to,strength,age\n2,0,0.25,7\n0,1,4,9\n",
        "\ufeffAge;Source;Target;Strength\r\n9;0;1;4\r\n7;2;0;0,25\r\n7;0;2;0,25\r\n",
        '"","from","to","strength","age"\n"1",2,0,0.25,7\n"2",0,1,4,9\n',
    ],
)
def test_each_layer_takes_its_own_list_whose_columns_have_the_last_word(kin):
    _, states = replayed(spec_with(kin=kin, pals="from,to,weight\n0,4,3\n1,0,5\n"))
    found = {key: edge[:3] for key, edge in edges_at(states, 0).items()}
    kin = {(KIN, 0, 1): [2, 9, 4], (KIN, 0, 2): [2, 7, 0.25]}
    assert found == {**kin, (PALS, 0, 1): [5, 0, 1.5], (PALS, 0, 4): [3, 0, 1.5]}
    assert read("states.h5")["memory"][0].tolist() == [4, 3, 3, 3, 5]


def test_a_list_whose_fields_have_changed_is_another_input():
    run(spec_with(kin="from,to,age\n0,1,7\n1,9,7\n"))
    spec = spec_with(kin="from,to,age\n0,1,7\n1,9,8\n")
    assert "kin" in drove(f"run {spec} --out out.h5 --resume", code=2).stderr


def test_layers_with_names_share_the_ids_of_the_nodes():
    lists = {"kin": "from,to\ncy,bo\nbo,di\n", "pals": "from,to\nal,di\ndi,bo\n"}
    assert "give the input initial, with a column id" in drove(f"plan {spec_with(**lists)}", code=2).stderr
    _, states = replayed(spec_with(initial="id,memory\ndi,0\ncy,0\nbo,0\nal,0\n", **lists))
    assert set(edges_at(states, 0)) == {(KIN, 1, 2), (KIN, 0, 2), (PALS, 0, 3), (PALS, 0, 2)}


@pytest.mark.parametrize(
    ("kin", "message"),
    [
        ("from,to,age\n0,1,300\n", "255"),
        ("from,to,age\n0,1,3\n1,0,4\n", "with a different age each way"),
        ("from,to,age\n0,1,3\n0,1,4\n", "has another age on line 2"),
        ("from,to,strenth\n0,1,3\n", "strength"),
        ("from,to,age\n0,1,\n0,2,1\n", "nodata"),
        ("0,1,1,3\n0,2,1,3\n", "put headings above them"),
        ("from,to\n1,2\n2,3\n", "count their nodes from different numbers"),
    ],
)
def test_a_list_that_is_in_doubt_is_refused(kin, message):
    spec = spec_with(kin=kin, pals="from,to\n0,1\n1,2\n")
    assert message in drove(f"plan {spec}", code=2).stderr
