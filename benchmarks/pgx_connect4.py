"""Time pgx on the actions in a file. `benchmarks.batch` runs this with pgx's own Python."""

import sys
import time

import jax
import numpy as np
import pgx
from pgx.experimental import auto_reset

actions = [jax.numpy.asarray(row, np.int32) for row in np.load(sys.argv[1])]
size = len(actions[0])
env = pgx.make("connect_four")
step = jax.jit(jax.vmap(auto_reset(env.step, env.init)))
keys = jax.random.split(jax.random.PRNGKey(0), size)
start = jax.jit(jax.vmap(env.init))(keys)

state = start
ended = 0
for row in actions:  # This compiles it, and counts the games for a comparison with ours.
    state = step(state, row, keys)
    ended += int(state.terminated.sum())

rates = []
for _ in range(3):
    state = start
    began = time.perf_counter()
    for row in actions:
        state = step(state, row, keys)
    jax.block_until_ready(state)
    rates.append(size * len(actions) / (time.perf_counter() - began))
print(ended, max(rates))
