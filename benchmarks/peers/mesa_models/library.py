# mypy: disable-error-code="import-not-found, import-untyped"
"""What the models take from Mesa, which the type checker does without."""

from mesa import DataCollector, Model, batch_run
from mesa.discrete_space import CellAgent, FixedAgent, OrthogonalMooreGrid, OrthogonalVonNeumannGrid
from mesa.experimental.continuous_space import ContinuousSpace, ContinuousSpaceAgent

__all__ = [
    "CellAgent",
    "ContinuousSpace",
    "ContinuousSpaceAgent",
    "DataCollector",
    "FixedAgent",
    "Model",
    "OrthogonalMooreGrid",
    "OrthogonalVonNeumannGrid",
    "batch_run",
]
