"""The four models in Mesa, with an agent for each cell, boid or ant."""
