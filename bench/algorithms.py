"""The peers of algorithms.lua: what a CuPy user would write."""

import cupy

import peer

MOST_CALLS = 20  # CuPy's slower calls need no long batch
WORD = 2**32


def random_words(count):
  return (cupy.random.random(count) * WORD).astype(cupy.uint32)


def timed(work, calls, **options):
  return peer.wall(work, cupy.cuda.runtime.deviceSynchronize, min(calls, MOST_CALLS), **options)


def reduce(count, calls):
  x = random_words(count)
  assert int(x.sum(dtype=cupy.uint32)) == int(x.sum()) % WORD, "wrong result"
  return timed(lambda: x.sum(dtype=cupy.uint32), calls)


def scan(count, calls):
  """Inclusive, since CuPy has no exclusive scan."""
  x, sums = random_words(count), cupy.empty(count, cupy.uint32)
  seconds = timed(lambda: cupy.cumsum(x, dtype=cupy.uint32, out=sums), calls)
  assert int(sums[-1]) == int(x.sum()) % WORD, "wrong result"
  return seconds


def select(count, calls):
  x, half = random_words(count), cupy.uint32(WORD // 2)
  assert len(x[x < half]) == int((x < half).sum()), "wrong result"
  return timed(lambda: x[x < half], calls)


def histogram(count, calls):
  x = random_words(count)
  assert int(cupy.histogram(x, 256, (0, WORD))[0].sum()) == count, "wrong result"
  return timed(lambda: cupy.histogram(x, 256, (0, WORD)), calls)


def sort_keys(count, calls):
  unsorted, x = random_words(count), cupy.empty(count, cupy.uint32)
  seconds = timed(x.sort, 1, prepare=lambda: cupy.copyto(x, unsorted))
  assert bool((x[:-1] <= x[1:]).all()), "wrong result"
  return seconds


def sort_pairs(count, calls):
  keys, values = random_words(count), cupy.arange(count, dtype=cupy.uint32)

  def sort():
    order = keys.argsort()
    return keys[order], values[order]

  x, origin = sort()
  assert bool((x[:-1] <= x[1:]).all() and (keys[origin] == x).all()), "wrong result"
  return timed(sort, calls)
