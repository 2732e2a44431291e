from peers.mesa_models.ants import Colony
from peers.mesa_models.boids import Flock
from peers.mesa_models.life import Life
from peers.mesa_models.sir import Sir
from peers.stopwatch import time_runs

time_runs({"sir": Sir, "game_of_life": Life, "boids": Flock, "ants": Colony})
