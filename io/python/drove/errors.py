"""What this package raises and warns of."""


class DroveError(RuntimeError):
    """Drove refused a study or a file, or the machine failed. `exit_code` is the program's."""

    def __init__(self, message: str, exit_code: int = 2) -> None:
        super().__init__(message)
        self.exit_code = exit_code


class Stopped(DroveError):
    """The job saved its runs and stopped early. Run it again with resume=True."""


class RunsNotOkWarning(UserWarning):
    """The study finished, but some runs failed, timed out or were not finite."""
