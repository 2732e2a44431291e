from peers.numpy_models.ants import Ants
from peers.numpy_models.boids import Boids
from peers.numpy_models.life import Life
from peers.numpy_models.sir import Sir
from peers.stopwatch import time_runs

time_runs({"sir": Sir, "game_of_life": Life, "boids": Boids, "ants": Ants})
