"""Failures, with the exit codes that the whole program uses."""


class Failure(Exception):
    code = 1


class BadInput(Failure):
    code = 2
