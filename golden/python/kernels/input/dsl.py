import cutlass.cute as ct
from numba import cuda as nb


@ct.struct
class Storage:
    tile: ct.struct.MemRange[ct.Float32, 1024]


@ct.kernel
def scale(tensor: ct.Tensor, factor):
    layout = ct.make_layout((32, 8), stride=(8, 1))
    tensor[ct.arch.lane_idx()] *= factor


@nb.jit(device=True)
def twice(x):
    return 2 * x


@nb.jit
def double(values):
    values[nb.grid(1)] = twice(values[nb.grid(1)])
