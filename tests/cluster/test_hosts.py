"""Hydra and Open MPI over a remote shell, on hosts whose clocks are hours apart."""
import re
import time
from pathlib import Path

from harness import MPIS, MPITOP, program, tool
from jobs import SECOND, descendants, pulses, records
from testbed import ADDRESSES, ClusterCase

MILLISECOND = SECOND // 1000


class Hosts(ClusterCase):
    tools = ["ip", "nft"]

    def launch(self, mpi="mpich", *options, hosts="node1,node2", ranks=2):
        if mpi == "mpich":
            start = ["-launcher", "ssh", "-launcher-exec", self.ssh, "-hosts", hosts]
        else:
            start = ["--mca", "plm_rsh_agent", self.ssh, "--mca", "mpi_yield_when_idle", "1",
                     "--host", hosts]
        return [tool(mpi, "mpiexec"), *start, *options, "-n", ranks, program("pulse", mpi),
                self.stop]

    def begin(self, *launch, **options):
        return super().begin(*launch, prefix=self.on("head"), **options)

    def block(self, host, port):
        self.shell(host, f"""nft 'add table inet t
            add chain inet t out {{ type filter hook output priority 0; }}
            add chain inet t in {{ type filter hook input priority 0; }}
            add rule inet t out tcp dport {port} drop; add rule inet t in tcp sport {port} drop'""")

    def assert_aligned(self, path, output):
        """All hosts share the calendar, by which the ranks noted when they entered and left MPI."""
        lines = pulses(output)
        for process in records(path)["processes"]:
            line, error = lines[process["rank"]], process["clock_error"]
            self.assertGreater(error, 0)
            allowed = min(error + MILLISECOND // 10, MILLISECOND)
            self.assertGreater(process["finalize_entry"], line["before_finalize"] - allowed)
            self.assertLess(process["init_return"], line["after_init"] + allowed)

    def assert_no_secret_shows(self, pid, rank):
        environment = Path(f"/proc/{rank}/environ").read_text()
        contact = re.search("OMPI_MPITOP_COLLECTOR=(\\w+)", environment)[1]
        shown = [Path(f"/proc/{pid}/cmdline").read_text() for pid in descendants(pid)]
        for text in [*shown, (self.folder / "ssh.log").read_text()]:
            self.assertNotIn(contact[:32], text)

    def test_both_launchers_with_several_interfaces(self):
        # The head has an interface that leads nowhere, and shares an address with the nodes.
        self.shell("head", "ip link add dead up type veth peer end; ip link set end up; "
                           "ip address add 10.88.0.1/24 dev dead")
        for host in ADDRESSES:
            self.shell(host, "ip link add docker0 up type bridge; "
                             "ip address add 10.99.0.1/24 dev docker0")
        for mpi in MPIS:
            with self.subTest(mpi):
                self.stop.unlink(missing_ok=True)
                own = ["--mca", "btl_tcp_if_include", "eth0", "--mca", "oob_tcp_if_include", "eth0"]
                own = own if mpi == "openmpi" else ["-genv", "UCX_NET_DEVICES", "eth0"]
                job, path, found = self.begin(*self.launch(mpi, *own))
                self.assert_no_secret_shows(job.pid, found["processes"][0]["pid"])
                out, _ = self.finish(job)
                self.assert_exact(path, out)
                self.assert_aligned(path, out)
                self.assertEqual(list(self.table(path, "host/type/count")), ["node1", "node2"])

    def test_the_second_address_is_used_when_the_first_is_dark(self):
        self.shell("head", "for net in 66 55; do ip address add 10.$net.0.1/24 dev eth0; done")
        for node in ("node1", "node2"):
            self.shell(node, "ip route add 10.55.0.0/24 dev eth0; ip route add blackhole 10.66.0.1")
        job, path, _ = self.begin(*self.launch(), flags=["--interface", "10.66.0.1,10.55.0.1",
                                                         "--ports", "50000-50001"])
        listening = self.shell("head", "ss -Hltn 'sport = :50000'")
        self.assertEqual(sorted(re.findall(r"\S+:50000", listening)),
                         ["10.55.0.1:50000", "10.66.0.1:50000"])
        self.assert_exact(path, self.finish(job)[0])

    def test_open_mpi_with_the_users_own_variables(self):
        if "openmpi" not in MPIS:
            self.skipTest("needs Open MPI")
        self.stop.touch()
        (self.folder / "tuning").write_text("-x MINE=1\n")
        for options, env, mapped in [
                (["-x", "MINE=1", "-x", "LD_PRELOAD"], {"LD_PRELOAD": "libz.so.1"}, "libz"),
                (["-x", "MINE=1", "-x", "LD_PRELOAD=libz.so.1"], {}, "libz"),
                (["--mca", "mca_base_env_list", "MINE=1"], {}, "libc"),
                (["--tune", self.folder / "tuning"], {}, "libc")]:
            with self.subTest(options):
                *start, pulse, stop = self.launch("openmpi", *options)
                check = f'[ "$MINE" ] && grep -q {mapped} /proc/$$/maps && exec {pulse} {stop}'
                path = self.folder / f"{len(list(self.folder.glob('*.mpitop')))}.mpitop"
                done = self.run_command(*self.on("head"), MPITOP, "record", "-o", path,
                                        *start, "sh", "-c", check, env=env)
                self.assert_exact(path, done.stdout)

    def test_ranks_that_cannot_reach_the_collector_are_listed(self):
        self.block("node2", 50000)
        job, path, _ = self.begin(*self.launch(hosts="head,node2"), ranks=1,
                                  flags=["--ports", "50000"])
        out, err = self.finish(job)
        self.assertEqual(len(pulses(out)), 2)
        self.assertIn("never reported", err)
        finding = self.finding(path, "missing_ranks")
        self.assertEqual(finding["ranks"], [1])
        self.assertIn("cannot reach", finding["text"])

    def test_totals_are_exact_after_the_network_drops_for_ten_seconds(self):
        job, path, _ = self.begin(*self.launch(), flags=["--ports", "50000"])
        self.block("node2", 50000)
        time.sleep(10)
        endings = {process["host"]: process["ending"] for process in records(path)["processes"]}
        self.assertEqual(endings, {"node1": "none", "node2": "vanished"})
        self.shell("node2", "nft flush ruleset")
        out, _ = self.finish(job)
        self.assert_exact(path, out)
        self.assert_aligned(path, out)
        found = records(path)
        gaps = [(found["processes"][note["process"]]["host"], note["length"] // SECOND)
                for note in found["notes"] if note["gap"]]
        self.assertIn(gaps, [[("node2", seconds)] for seconds in range(10, 16)])
        self.assertEqual({process["host"]: process["lost"] > 20 for process in found["processes"]},
                         {"node1": False, "node2": True})

    def test_the_ranks_of_a_host_share_a_relay(self):
        job, path, _ = self.begin(*self.launch(hosts="node1:4,node2:1", ranks=5), ranks=5,
                                  flags=["--ports", "50000"], env={"MPITOP_RELAY_ABOVE": "4"})
        connections = self.shell("node1", "ss -Htn state established 'dport = :50000'")
        self.assertEqual(len(connections.splitlines()), 2)
        out, _ = self.finish(job)
        self.assert_exact(path, out)
        self.assert_aligned(path, out)
        self.assertEqual(records(path)["notes"], [])
