"""The draws and digests of grids, agents and networks, from docs/internals/random-numbers.md alone."""

import struct

MEMBER, CELL, PAIR, CLAIM, PRIORITY, BIRTH = (role << 29 for role in range(6))
EDGE, NEW_EDGE = ((role % 8 << 29) + (role // 8 << 22) for role in (8, 9))
INITIAL, STEP, ACTIONS = 0, 1, 0x10000


def stage_stream(stage):
    return 9 + stage if stage else STEP


def philox(key, *counter):
    a, b, c, d = counter
    low, high = key % 2**32, key >> 32
    for _ in range(10):
        first, second = a * 0xD2511F53, c * 0xCD9E8D57
        a, b, c, d = second >> 32 ^ b ^ low, second % 2**32, first >> 32 ^ d ^ high, first % 2**32
        low, high = (low + 0x9E3779B9) % 2**32, (high + 0xBB67AE85) % 2**32
    return a, b, c, d


class Draws:
    """Those of one call of a rule, which draws once under each name."""

    def __init__(self, seed, entity, tick, stream):
        self.seed, self.entity, self.tick, self.stream = int(seed), int(entity), tick, stream

    def bits(self, name):
        words = philox(self.seed, self.entity, self.tick, self.stream + (name // 2 << 24), 0)[name % 2 * 2 :]
        return words[1] << 32 | words[0]

    def uniform(self, name):
        return ((self.bits(name) >> 12) + 0.5) / 2**52

    def integer(self, name, count):
        return self.bits(name) % count


def mix(z):
    z %= 2**64
    z = (z ^ z >> 30) * 0xBF58476D1CE4E5B9 % 2**64
    z = (z ^ z >> 27) * 0x94D049BB133111EB % 2**64
    return z ^ z >> 31


def digest_term(sort, entity, *values):
    term = mix(sort << 60 | int(entity))
    for value in values:
        term = mix(term + struct.unpack("Q", struct.pack("d", value))[0])
    return term
