"""Prints the nanoseconds that a send to MPI_PROC_NULL takes from mpi4py."""
import timeit

from mpi4py import MPI

BATCH = 5000
names = dict(send=MPI.COMM_WORLD.Send, message=[bytearray(4), MPI.INT], nobody=MPI.PROC_NULL)
least = min(timeit.repeat("send(message, nobody)", number=BATCH, repeat=12, globals=names))
print("mpi4py", 1e9 * least / BATCH)
