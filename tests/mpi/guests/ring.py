"""Calls from mpi4py, with buffers and with objects, for 2 ranks."""
import mpitop
from mpi4py import MPI

world = MPI.COMM_WORLD
other = 1 - world.Get_rank()


@mpitop.region("exchange")
def exchange():
    theirs = bytearray(32)
    requests = [world.Irecv(theirs, MPI.ANY_SOURCE), world.Isend(b"twelve bytes", other)]
    MPI.Request.Waitall(requests)
    assert theirs.startswith(b"twelve bytes")


for _ in range(5):
    exchange()
with mpitop.region("objects"):
    assert world.sendrecv([other] * 100, other) == [1 - other] * 100
