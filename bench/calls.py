"""The peers of calls.lua."""

import random

import cupy
import peer


def time_steps(elements, calls, make_work):
  step = cupy.ElementwiseKernel("uint32 x", "uint32 y", "y = x + 1u", "step_by_one")
  start = cupy.array([random.getrandbits(31) for _ in range(elements)], dtype=cupy.uint32)
  values = start.copy()
  wait = cupy.cuda.runtime.deviceSynchronize
  seconds = peer.wall(make_work(step, values), wait, calls, lambda: cupy.copyto(values, start))
  assert values.tolist() == [value + calls for value in start.tolist()], "wrong result"
  return seconds


def chain(elements, calls):
  return time_steps(elements, calls, lambda step, values: lambda: step(values, values))


def round_trip(elements, calls):
  def make_work(step, values):
    first = values[:1]

    def work():
      step(values, values)
      return first.get()

    return work

  return time_steps(elements, calls, make_work)
