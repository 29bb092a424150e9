"""The peers of bandwidth.lua."""

import peer


def time_saxpy(saxpy, x, y, wait, calls):
  picks = slice(None, None, max(1, len(x) // 64 - 1))
  wanted = [0.5 * a + b for a, b in zip(x[picks].tolist(), y[picks].tolist())]
  saxpy()
  assert all(abs(a - b) <= 1e-6 for a, b in zip(y[picks].tolist(), wanted)), "wrong result"
  return peer.wall(saxpy, wait, calls)


def torch_saxpy(count, calls):
  import torch

  x, y = torch.rand(count, device="cuda"), torch.rand(count, device="cuda")
  return time_saxpy(lambda: y.add_(x, alpha=0.5), x, y, torch.cuda.synchronize, calls)


def cupy_saxpy(count, calls):
  import cupy

  kernel = cupy.ElementwiseKernel("float32 a, float32 x", "float32 y", "y = a * x + y", "saxpy")
  x, y = (cupy.random.random(count, dtype=cupy.float32) for _ in range(2))
  a = cupy.float32(0.5)
  return time_saxpy(lambda: kernel(a, x, y), x, y, cupy.cuda.runtime.deviceSynchronize, calls)
