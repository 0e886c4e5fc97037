"""A real Slurm, started for the test on its own hosts, with its own key and configuration."""
import os
import shlex

from harness import MPIS, MPITOP, program, wait_for
from jobs import records
from testbed import ClusterCase

CONFIGURATION = """
ClusterName=test
SlurmctldHost=head
AuthInfo=socket={folder}/munge.socket
StateSaveLocation={folder}/slurm
SlurmdSpoolDir={folder}/local
SlurmctldPidFile={folder}/slurmctld.pid
SlurmdPidFile={folder}/slurmd-%n.pid
SlurmctldLogFile={folder}/slurmctld.log
SlurmdLogFile={folder}/slurmd-%n.log
TmpFS={folder}/local
MailProg=/bin/true
ProctrackType=proctrack/linuxproc
SchedulerParameters=batch_sched_delay=0,sched_interval=1
SlurmdParameters=config_overrides
NodeName=node[1-2] CPUs=2
PartitionName=all Nodes=ALL Default=YES
"""
PLUGINS = {"mpich": "pmi2", "openmpi": "pmix"}


class Slurm(ClusterCase):
    tools = ["ip", "munged", "slurmctld", "slurmd", "sbatch"]

    def setUp(self):
        super().setUp()
        folder = self.folder
        (folder / "slurm.conf").write_text(CONFIGURATION.format(folder=folder))
        (folder / "munge.key").write_bytes(os.urandom(64))
        self.env["SLURM_CONF"] = str(folder / "slurm.conf")
        self.start(*self.on("head"), "munged", "--foreground", "--force",
                   *(f"--{option}={folder}/munge.{suffix}" for option, suffix in
                     [("socket", "socket"), ("key-file", "key"), ("pid-file", "pid"),
                      ("seed-file", "seed")]))
        wait_for((folder / "munge.socket").exists, "munged")
        with open(folder / "daemons.log", "w") as log:
            self.start(*self.on("head"), "slurmctld", "-D", "-i", stdout=log, stderr=log)
            for node in ("node1", "node2"):
                self.shell(node, "mkdir -p local; mount -t tmpfs none local")
                self.start(*self.on(node), "slurmd", "-D", stdout=log, stderr=log)
        self.addCleanup(self.cancel_all)
        wait_for(lambda: self.shell("head", "sinfo -ho '%D %t'").strip() == "2 idle", "the nodes")

    def cancel_all(self):
        self.shell("head", "scancel --partition=all --signal=KILL --full || true")
        wait_for(lambda: not self.shell("head", "squeue -h"), "the jobs to end")

    def submit(self, path, *launch):
        line = shlex.join(map(str, [MPITOP, "record", "-o", path, "--", *launch]))
        path.with_suffix(".sh").write_text(f"#!/bin/sh\n{line}\n")
        return self.shell("head", f"sbatch --parsable -N 2 -o {path.with_suffix('.out')} "
                                  f"{path.with_suffix('.sh')}").strip()

    def await_end(self, path):
        wait_for(lambda: not self.shell("head", "squeue -h"), "the job to end", 60)
        return path.with_suffix(".out").read_text()

    def test_batch_jobs(self):
        with self.subTest("watched from the login node, then cancelled"):
            path = self.folder / "cancelled.mpitop"
            job = self.submit(path, "srun", "--mpi=pmi2", program("pulse"), self.stop)
            self.assertEqual(self.await_ranks(path)["scheduler_id"], job)
            listed = self.shell("head", f"{MPITOP} attach")
            self.assertRegex(listed, r"(?i)running.*cancelled.mpitop|cancelled.mpitop.*running")
            report = self.shell("head", f"{MPITOP} report --format json {path}")
            self.assertIn('"live": true', report)
            self.shell("head", f"scancel {job}")
            self.await_end(path)
            wait_for(lambda: records(path)["closed"], "the recording to be closed")
            self.assertIn("SIGTERM", self.finding(path, "abnormal_end")["text"])

        with self.subTest("a step for each srun"):
            path = self.folder / "steps.mpitop"
            script = "; ".join(f"srun --mpi={PLUGINS[mpi]} {program('pulse', mpi)}" for mpi in MPIS)
            self.submit(path, "sh", "-ec", script)
            output = self.await_end(path)
            counts = self.table(path, "step:host/type/count")
            self.assertEqual({label: row["MPI_Allreduce"] for label, row in counts.items()},
                             {f"{step}:node{node}": 10
                              for step in range(len(MPIS)) for node in (1, 2)}, output)

        with self.subTest("srun without the MPI's plugin"):
            path = self.folder / "wrong.mpitop"
            self.run_command(*self.on("head"), MPITOP, "record", "-o", path, "--",
                             "srun", "-N", "2", program("pulse"))
            self.assertIn("--mpi=pmi2", self.finding(path, "wrong_launcher")["remedy"])
