"""The models in Mesa, with an agent for each cell, boid, ant, person or animal."""
