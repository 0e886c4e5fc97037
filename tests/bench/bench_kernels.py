"""The kernels of mpitop-work, beside loops that only stream the same arrays, and beside peers."""
import argparse
import subprocess
import tempfile
from pathlib import Path

from harness import BUILD


def measure(part):
    """The lines of kernel_rates, as {labels: (first rate, second rate)}."""
    with tempfile.TemporaryDirectory() as folder:
        text = subprocess.check_output([BUILD / "tests" / "kernel_rates", part], cwd=folder,
                                       text=True)
    rows = [line.split("\t") for line in text.splitlines()]
    return {tuple(row[:-2]): (float(row[-2]), float(row[-1])) for row in rows}


def show(title, heading, rows):
    print(f"\n{title}")
    widths = [max(map(len, column)) for column in zip(heading, *rows)]
    for row in (heading, *rows):
        print("  ".join(cell.rjust(width) for cell, width in zip(row, widths)), flush=True)


def giga(rate):
    return f"{rate / 1e9:.2f}"


def share(kernel, stream):
    return f"{kernel / stream:.0%}"


def pivot(rates, cell):
    """Makes the last label the column. Returns the columns' labels and the rows."""
    rows = {}
    for labels, pair in rates.items():
        rows.setdefault(labels[:-1], {})[labels[-1]] = cell(*pair)
    return list(next(iter(rows.values()))), [[*key, *row.values()] for key, row in rows.items()]


def show_powers(part, title):
    rates = measure(part)
    powers, rows = pivot(rates, share)
    show(title, ["type", "threads", *(f"p={power}" for power in powers), "G/s at p=3"],
         [[*row, giga(rates[row[0], row[1], "3"][0])] for row in rows])


def memory(_):
    show_powers("memory", "Power difference beyond the caches, as a share of the streaming loop "
                "(target 95%)")
    show_powers("bypass", "The same, of a loop whose stores bypass the caches too (on x86-64)")


def sizes(options):
    rates = measure("sizes")
    heading = ["type", "elements", "p", "kernel", "stream"]
    rows = [[*labels, *map(giga, pair)] for labels, pair in rates.items()]
    if not options.python:
        print("Left out: PyTorch and NumPy, which need --python")
    for peer in options.peer or ["torch", "numpy"] if options.python else []:
        version, *lines = subprocess.check_output(
            [options.python, Path(__file__).with_name("kernel_peers.py"), peer,
             *map(":".join, rates)], text=True).split()
        heading += [f"{peer} {version}", "ratio"]
        for row, (kernel, _), rate in zip(rows, rates.values(), map(float, lines)):
            row += [giga(rate), f"{kernel / rate:.1f}"]
    show("Power difference on one thread, G elements/s "
         "(target: 10 times PyTorch in f16 and 2 times in f32, or the stream)", heading, rows)


def levels(_):
    names, rows = pivot(measure("levels"), lambda kernel, _: giga(kernel))
    show("Each instruction set on 4096 elements, p=3, G elements/s", ["type", *names], rows)


def tiles(_):
    lengths, rows = pivot(measure("tiles"), share)
    show("Tile sizes, f16 on two threads, as a share of the streaming loop",
         ["schedule", *lengths], rows)


def grids(_):
    show("Norms and the smoother beyond the caches, G cells/s (target 80%)",
         ["", "kernel", "stream", "share"],
         [[name, *map(giga, pair), share(*pair)] for (name,), pair in measure("grids").items()])


def files(_):
    show("Number files, million numbers/s", ["type", "read", "write"],
         [[kind, *(f"{rate / 1e6:.1f}" for rate in pair)]
          for (kind,), pair in measure("files").items()])


def main():
    parts = {part.__name__: part for part in (memory, sizes, levels, tiles, grids, files)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", action="append", choices=parts, help="run just these parts")
    parser.add_argument("--python", help="an interpreter that has the peers, PyTorch and NumPy")
    parser.add_argument("--peer", action="append", choices=["torch", "numpy"],
                        help="compare with just this one")
    options = parser.parse_args()
    for name in options.only or parts:
        parts[name](options)


if __name__ == "__main__":
    main()
