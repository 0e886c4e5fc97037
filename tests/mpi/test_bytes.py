"""Counts, bytes, peers and communicators are exact, whichever way a program moves its data."""
# labels: asan tsan
from collections import Counter, defaultdict

from samples import NO_PEER, AgentCase, size_class

RANKS = range(4)


class Messages(AgentCase):
    def flows(self, run, scene, rank=1):
        """{function: (sent, received)} of one rank."""
        sent, received = (run.by("type", measure, region=scene, rank=rank)
                          for measure in ("sent", "received"))
        return {name[4:]: (sent.get(name, 0), received.get(name, 0)) for name in sent | received}

    def test_every_way_to_send_and_receive(self):
        self.each_mpi(self.check_messages)

    def check_messages(self, mpi):
        run = self.watch(mpi, 4, "messages", flags=["--trace"])
        expected = {
            "send_modes": dict(Ssend=(4, 0), Bsend=(8, 0), Rsend=(12, 0), Issend=(16, 0),
                               Irecv=(0, 40)),
            "derived": dict(Send=(240, 0), Irecv=(0, 240)),
            "persistent": dict(Startall=(150, 150)),
            "abandoned": dict(Isend=(60, 0), Recv=(0, 60)),
            "freed_receive": dict(Send=(70, 0), Irecv=(0, 70)),
            "nobody": {},
            "exchanges": dict(Sendrecv=(10, 10), Sendrecv_replace=(4, 4)),
            "probes": dict(Isend=(66, 0), Recv=(0, 11), Mrecv=(0, 22), Imrecv=(0, 33)),
        }
        if mpi == "mpich":
            expected["large_counts"] = dict(Send=(14, 0), Irecv=(0, 14), Isendrecv=(15, 15))
            expected["partitioned"] = dict(Startall=(160, 160))
        for scene, flows in expected.items():
            self.assertEqual(self.flows(run, scene), flows, scene)
            if flows:
                self.assert_balanced(run, region=scene)
        self.assertEqual(run.by("type", "messages", region="nobody"), {})
        self.assertEqual(run.total("messages", region="send_modes", rank=0, peer=1), 5)
        self.assertEqual(run.by("peer size", "received", region="wildcards"),
                         {(peer, size_class(100 * peer)): 100 * peer for peer in (1, 2, 3)})
        self.check_communicators(run)
        self.check_random_traffic(run)
        self.check_legs(run)

    def check_communicators(self, run):
        order = sorted(RANKS, key=lambda rank: rank * 3 % 4 ^ 2)
        shuffled = Counter(dict.fromkeys(zip(order, order[1:] + order[:1]), 1))
        backwards = Counter({(rank, (rank - 1) % 4): 1000 for rank in RANKS})
        self.assertEqual(run.by("rank peer", "sent", region="reordered"), shuffled + backwards)
        self.assert_balanced(run, region="reordered")
        self.assertEqual(run.by("rank peer", "sent", region="between_groups"),
                         {(rank, 3 - rank): 13 for rank in RANKS})
        self.assert_balanced(run, region="between_groups")
        named = defaultdict(list)
        for comm in run.comms:
            named[comm["name"]].append({comm["members"], comm["remote"]} - {""})
        self.assertEqual(named["MPI_COMM_WORLD"], [{"0-3"}])
        self.assertEqual(named["reversed"], [{"3,2,1,0"}])
        self.assertEqual(named["bridge"], [{"0,2", "1,3"}])

    def check_random_traffic(self, run):
        lines = [[int(word) for word in line.split()[1:]] for line in run.job.stdout.splitlines()]
        self.assertEqual(run.by("rank peer", "sent", region="random_traffic"),
                         {(line[0], peer): line[1 + peer] for line in lines for peer in RANKS})
        self.assert_balanced(run, region="random_traffic")

    def check_legs(self, run):
        self.assertTrue(all(sample["traced"] for sample in run.samples))
        run.spans = [span for span in run.spans
                     if span["region"] not in ("freed_receive", "partitioned")]
        sent, received = run.messages()
        self.assertGreater(len(sent), 1000)
        self.assertEqual(sent, received, "both ends of each message agree on all of it")
        self.assertEqual(set(sent.values()), {1}, "no two messages look alike")

    def test_collectives_windows_and_files(self):
        self.each_mpi(self.check_collectives)

    def check_collectives(self, mpi):
        # With its default algorithm MPICH 4.0 cannot start a persistent scatter twice.
        run = self.watch(mpi, 3, "collectives", flags=["--trace"],
                         env=dict(MPIR_CVAR_ISCATTER_INTRA_ALGORITHM="tsp_tree"))
        near, alike = [(8, 8), (16, 16), (8, 8)], 3 * [(20, 20)]
        by_rank = {
            "rooted/Bcast": [(0, 20), (20, 0), (0, 20)],
            "rooted/Reduce": [(20, 0), (20, 20), (20, 0)],
            "rooted/Gather": [(8, 0), (8, 24), (8, 0)],
            "rooted/Gatherv": [(4, 0), (8, 24), (12, 0)],
            "rooted/Scatter": [(0, 8), (24, 8), (0, 8)],
            "rooted/Scatterv": [(0, 4), (24, 8), (0, 12)],
            "unrooted/Barrier": 3 * [(0, 0)],
            "unrooted/Allreduce": alike,
            "unrooted/Scan": alike,
            "unrooted/Exscan": [(20, 0), (20, 20), (20, 20)],
            "unrooted/Reduce_scatter": [(24, 4), (24, 8), (24, 12)],
            "unrooted/Reduce_scatter_block": 3 * [(24, 8)],
            "unrooted/Allgather": 3 * [(8, 24)],
            "unrooted/Allgatherv": [(4, 24), (8, 24), (12, 24)],
            "unrooted/Alltoall": 3 * [(24, 24)],
            "unrooted/Alltoallv": [(24, 12), (24, 24), (24, 36)],
            "unrooted/Alltoallw": [(17, 3), (17, 12), (17, 36)],
            "neighbours/Neighbor_allgather": [(8, 8), (8, 16), (8, 8)],
            "neighbours/Neighbor_allgatherv": [(8, 8), (8, 16), (8, 8)],
            "neighbours/Neighbor_alltoall": near,
            "neighbours/Neighbor_alltoallv": near,
            "neighbours/Neighbor_alltoallw": near,
        }
        for region, flows in by_rank.items():
            name = region.split("/")[1]
            for rank, (sent, received) in enumerate(flows):
                once = (sent, received)
                ways = {name: once, f"I{name.lower()}": once, "Start": (2 * sent, 2 * received)}
                self.assertEqual(self.flows(run, region, rank), ways if any(once) else {}, region)
                self.assertEqual(run.calls(region=region, rank=rank),
                                 {name: 1, f"I{name.lower()}": 1, f"{name}_init": 1, "Start": 2,
                                  "Wait": 3, "Request_free": 1})
        self.assertEqual(self.flows(run, "in_place"),
                         dict(Allreduce=(4, 4), Allgather=(8, 24), Alltoallv=(24, 24),
                              Gather=(8, 24), Scatter=(24, 8)))
        self.assertEqual([self.flows(run, "between_groups", rank) for rank in range(3)],
                         [dict(Allgather=(4, 4)),
                          dict(Bcast=(20, 0), Gatherv=(0, 4), Allgather=(4, 4)),
                          dict(Bcast=(0, 20), Gatherv=(4, 0), Allgather=(4, 8))])
        self.assertEqual(self.flows(run, "one_sided"),
                         dict(Put=(4, 0), Accumulate=(8, 0), Rget=(0, 12), Get_accumulate=(0, 16),
                              Fetch_and_op=(4, 4)))
        self.assertEqual(run.by("rank peer", "sent", region="one_sided"),
                         {(rank, (rank - 1) % 3): 16 for rank in range(3)})
        self.check_files(run)
        self.check_order_of_collectives(run)

    def check_files(self, run):
        self.assertEqual(self.flows(run, "files"),
                         dict(File_write_at_all=(40, 0), File_iwrite_at=(20, 0),
                              File_read_at=(0, 20), File_read_all_end=(0, 12)))
        inner_calls_left_out = dict.fromkeys(
            "File_open File_write_at_all File_iwrite_at Wait File_sync Barrier File_read_at "
            "File_read_all_begin File_read_all_end File_close".split(), 1)
        self.assertEqual(run.calls(region="files", rank=0), inner_calls_left_out)
        self.assertEqual(set(run.by("peer", "sent", region="files")), {NO_PEER})
        self.assertEqual([comm["name"] for comm in run.comms].count("data.bin"), 1)

    def check_order_of_collectives(self, run):
        """The nth collective of a communicator is the same call on all its members."""
        members = defaultdict(list)
        for span in run.select(run.spans, counted=True):
            for leg in span["legs"]:
                if leg["role"] == "collective" and leg["posted"] and leg["sequence"]:
                    members[leg["comm"], leg["sequence"], leg["tag"]].append(span["rank"])
        whole = [sorted(ranks) for (comm, *_), ranks in members.items()
                 if run.comms[comm]["members"] not in ("0-1", "2") or run.comms[comm]["remote"]]
        self.assertGreater(len(whole), 60)
        self.assertEqual(whole, len(whole) * [[0, 1, 2]])
