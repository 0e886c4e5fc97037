"""MPI programs written elsewhere, as Debian packages them, and their inputs for 2 ranks."""
import sysconfig
from pathlib import Path

SCALAPACK = Path("/usr/lib", sysconfig.get_config_var("MULTIARCH") or "", "scalapack")
XDLU = {mpi: SCALAPACK / f"{mpi}-tests" / "xdlu" for mpi in ("mpich", "openmpi")}
HPCC = "hpcc"  # for Open MPI
NETPIPE = ["NPmpich2", "-u", "65536", "-n", "200", "-p", "0"]


def prepare_xdlu(folder, size):
    """Its work space holds about 500 x 500 numbers, so `size` is the number of such problems."""
    orders = " ".join(["400"] * 10)
    blocks = " ".join(str(8 + 2 * i) for i in range(size))
    lines = ["'LU'", "'MPI'", "'LU.out'", 6, 10, orders, orders, size, blocks, 1, 1, 1, 1,
             2, "1 2", "2 1", 1.0, "F"]
    (folder / "LU.dat").write_text("".join(f"{line}\n" for line in lines))


def prepare_hpcc(folder, size):
    """`size` is the order of HPL's matrix, which the other tests take their sizes from."""
    lines = ["HPL", "input", "HPL.out", 8, 1, size, 1, 80, 0, 1, 1, 2, 16.0, 1, 2, 1, 4, 1, 2, 1, 1,
             1, 1, 1, 1, 2, 64, 0, 0, 1, 8, "PTRANS", 0, 1200, 0, 40]
    (folder / "hpccinf.txt").write_text("".join(f"{line}\n" for line in lines))
