"""
A cluster on one machine. Each host is a set of namespaces with its own name, network and clock,
held by a process, so nothing outlives the test. The hosts' bridge leads nowhere else.
"""
import shutil
import subprocess

from jobs import JobCase

HOURS_AHEAD = {"head": 0, "node1": 5, "node2": 31}
ADDRESSES = {name: f"10.77.0.{number}" for number, name in enumerate(HOURS_AHEAD, 1)}
PATH = "/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin"

# Stands in for ssh: no environment gets through, and the command is parsed by a shell.
SSH = """#!/bin/sh
while [ "${1#-}" != "$1" ]; do shift; done
host=$1
shift
echo "$@" >>"${0%/*}/ssh.log"
exec nsenter --target "$(cat "${0%/*}/$host.pid")" --net --uts --mount --time \\
    env -i PATH=@PATH@ HOME="${0%/*}" sh -c "$*"
""".replace("@PATH@", PATH)


class ClusterCase(JobCase):
    """Has the hosts head, node1 and node2, and the remote shell `self.ssh`."""

    tools = ["ip"]

    def setUp(self):
        super().setUp()
        self.need_root()
        for tool in self.tools:
            if not shutil.which(tool, path=PATH):
                self.skipTest(f"needs {tool}; ./dev lists the packages")
        del self.env["MPITOP_INTERFACE"]
        self.env["PATH"] += ":" + PATH
        self.ssh = self.folder / "remote-shell"
        self.ssh.write_text(SSH)
        self.ssh.chmod(0o755)
        names = "".join(f"{address} {name}\n" for name, address in ADDRESSES.items())
        (self.folder / "hosts").write_text("127.0.0.1 localhost\n" + names)

        self.holders = {}
        self.add_host("switch", 0, "ip link add bridge0 up type bridge")
        for name, address in ADDRESSES.items():
            self.add_host(name, HOURS_AHEAD[name], f"""
                ip link add eth0 type veth peer {name} netns {self.holders["switch"]}
                ip address add {address}/24 dev eth0
                ip link set eth0 up""")
            self.shell("switch", f"ip link set {name} master bridge0 up")

    def add_host(self, name, hours_ahead, setup):
        script = f"""hostname {name}; mount --bind hosts /etc/hosts; ip link set lo up; {setup}
                     echo $$ | tee {name}.pid; exec cat"""
        holder = self.start("unshare", "--net", "--uts", "--mount", "--time", "--fork",
                            "--monotonic", hours_ahead * 3600, "sh", "-ec", script,
                            stdin=subprocess.PIPE)
        pid = holder.stdout.readline()
        self.assertTrue(pid, pid or holder.stderr.read())
        self.holders[name] = int(pid)

    def on(self, host):
        """The words that run a command on a host, in the test's folder."""
        return ["nsenter", "--target", self.holders[host], "--net", "--uts", "--mount", "--time",
                f"--wd={self.folder}"]

    def shell(self, host, script):
        return self.run_command(*self.on(host), "sh", "-ec", script).stdout
