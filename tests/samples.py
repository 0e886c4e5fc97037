"""What the agents put in a recording, row by row, and the rules that every sample must keep."""
import json
from collections import Counter, defaultdict

from harness import BUILD, MPIS, Case, launcher, program

NO_PEER, ANY_PEER, OTHER_PEER = -1, -2, -3
AWAITS = ["nothing", "sender", "receiver", "both", "all", "root", "contributors", "poll"]
RESERVED = ["", "other"]


def size_class(size):
    return size.bit_length() + 1


class Run:
    """Rows are dicts. They have their rank, and names in place of ids."""

    def __init__(self, dump):
        self.processes = dump["processes"]
        self.sites, self.comms, self.samples = dump["sites"], dump["comms"], dump["samples"]
        regions = list(RESERVED)
        for region in dump["regions"][len(RESERVED):]:
            regions.append("/".join(filter(None, [regions[region["parent"]], region["name"]])))
        self.cells, self.lengths, self.spans, self.states = [], [], [], []
        for sample in self.samples:
            process = self.processes[sample["process"]]
            for table in "cells", "lengths", "spans", "states":
                for row in sample[table]:
                    row.update(rank=process["rank"], step=process["step"], at=sample["end"],
                               region=regions[row["region"]], awaits=AWAITS[row["awaits"]])
                    getattr(self, table).append(row)

    @staticmethod
    def select(rows, **where):
        return [row for row in rows if all(row[name] == value for name, value in where.items())]

    def total(self, measure, **where):
        return sum(cell[measure] for cell in self.select(self.cells, **where))

    def by(self, dimensions, measure, **where):
        """The totals that are not zero, by one dimension or by a tuple of several."""
        names, totals = dimensions.split(), Counter()
        for cell in self.select(self.cells, **where):
            totals[tuple(cell[n] for n in names) if names[1:] else cell[names[0]]] += cell[measure]
        return dict(+totals)

    def calls(self, **where):
        """Counts by function, without the prefix."""
        counts = self.by("type", "count", **where)
        return {name[4:]: count for name, count in counts.items() if name.startswith("MPI_")}

    def sites_of(self, **where):
        return [self.sites[site] for site in self.by("site", "count", **where)]

    def messages(self):
        """The sends that were posted, and the receives that completed, in the same terms."""
        sent, received = Counter(), Counter()
        for span in self.spans:
            for leg in span["legs"]:
                message = (leg["comm"], leg["tag"], leg["sequence"], leg["bytes"])
                if leg["role"] == "send" and leg["posted"] and span["counted"]:
                    sent[(span["rank"], leg["peer"], *message)] += 1
                elif leg["role"] == "receive" and leg["completed"]:
                    received[(leg["peer"], span["rank"], *message)] += 1
        return sent, received


class AgentCase(Case):
    def each_mpi(self, check, mpis=MPIS):
        for mpi in mpis:
            with self.subTest(mpi=mpi):
                check(mpi)

    def load(self, path):
        run = Run(json.loads(self.run_command(BUILD / "tests" / "dump-recording", path).stdout))
        for sample in run.samples:
            self.check_sample(sample)
        return run

    def observe(self, *launch, **options):
        """Records a job. Returns its rows, with the finished command as `job`."""
        path, job = self.record(*launch, **options)
        run = self.load(path)
        run.path, run.job = path, job
        return run

    def watch(self, mpi, ranks, name, *words, **options):
        """The same for one of tests/mpi/programs."""
        return self.observe(*launcher(ranks, mpi), program(name, mpi), *words, **options)

    def check_sample(self, sample):
        length, times, spanned = sample["end"] - sample["begin"], Counter(), Counter()
        for cell in sample["cells"]:
            times[cell["thread"]] += cell["time"]
            self.assertLessEqual(cell["shortest"], cell["longest"])
        self.assertEqual(times[0], length, "the main thread's time is the sample's length")
        self.assertLessEqual(max(times.values()), length)

        free_from = defaultdict(lambda: sample["begin"])
        for span in sample["spans"]:
            self.assertGreaterEqual(span["begin"], free_from[span["thread"]])
            free_from[span["thread"]] = span["begin"] + span["duration"]
            self.assertLessEqual(free_from[span["thread"]], sample["end"])
            spanned[span["cell"]] += span["duration"]
        for index, time in spanned.items():
            self.assertLessEqual(time, sample["cells"][index]["time"])

        calls = sum(cell["count"] for cell in sample["cells"] if cell["type"].startswith("MPI"))
        self.assertEqual(sum(row["count"] for row in sample["lengths"]), calls)
        if sample["traced"]:
            self.assertEqual(sum(span["counted"] for span in sample["spans"]
                                 if span["type"].startswith("MPI")), calls)

    def assert_balanced(self, run, **where):
        """What each rank sent to another is what that one received from it."""
        sent = {pair: size for pair, size in run.by("rank peer", "sent", **where).items()
                if pair[1] != NO_PEER}
        received = {(peer, rank): size
                    for (rank, peer), size in run.by("rank peer", "received", **where).items()
                    if peer != NO_PEER}
        self.assertTrue(sent)
        self.assertEqual(sent, received)
