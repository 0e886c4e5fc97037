"""Reads exports back: both of Perfetto's encodings into one shape, and OTF2 through otf2-print."""
import collections
import json
import os
import re
import shutil
import struct

from harness import CACHE

HAS_OTF2 = bool(CACHE.get("otf2_FOUND") and shutil.which("otf2-print"))

Slice = collections.namedtuple("Slice", "process thread path category begin end args")


def cut(path, size=None):
    """Cuts a recording short, by default in half, as if long ago: a fresh one may still grow."""
    os.truncate(path, size or path.stat().st_size // 2)
    os.utime(path, (0, 0))
    return path


class Trace:
    """`slices` have the names of all that they lie in as `path`; `arrows` are pairs of slices."""

    def __init__(self):
        self.slices, self.counters = [], collections.defaultdict(list)
        self.open, self.ends = collections.defaultdict(list), collections.defaultdict(dict)

    def begin(self, track, time, name, category, args):
        self.open[track].append((name, category, time, args))

    def end(self, track, time, arrow=None, arriving=False):
        path = tuple(entry[0] for entry in self.open[track])
        _, category, begin, args = self.open[track].pop()
        self.slices.append(Slice(*track, path, category, begin, time, args))
        if arrow:
            assert arriving not in self.ends[arrow], "two messages share an arrow"
            self.ends[arrow][arriving] = self.slices[-1]

    def finish(self):
        assert not any(self.open.values()), "a slice never ends"
        self.arrows = [(ends[False], ends[True]) for ends in self.ends.values() if len(ends) == 2]
        return self

    def named(self, name):
        return [piece for piece in self.slices if piece.path[-1] == name]

    def notes(self):
        return [piece.path[-1] for piece in self.slices if piece.category == "note"]


def read_json(path):
    trace, names = Trace(), {}
    for event in json.loads(path.read_text(encoding="utf-8"))["traceEvents"]:
        phase, pid, tid = event["ph"].upper(), event["pid"], event.get("tid")
        if phase == "M":
            names[tid or pid] = event["args"]["name"]
            continue
        time = round(event["ts"] * 1000)
        track = (names.get(pid), names[tid] if tid else None)
        if phase == "C":
            trace.counters[track[0], event["name"]].append((time, *event["args"].values()))
        if phase in "BX":
            trace.begin(track, time, event["name"], event["cat"], event.get("args", {}))
        if phase in "EX":
            trace.end(track, time, event.get("bind_id"), "flow_in" in event)
    return trace.finish()


def message(data):
    """A protobuf message as {field number: [values]}."""
    fields, stream = collections.defaultdict(list), iter(data)

    def varint(byte):
        return byte if byte < 128 else byte - 128 + (varint(next(stream)) << 7)

    for first in stream:
        number, sort = divmod(varint(first), 8)
        size = 8 if sort == 1 else varint(next(stream))
        fields[number].append(size if sort == 0 else bytes(next(stream) for _ in range(size)))
    return fields


def read_track(fields, tracks):
    """The names of a TrackDescriptor's process, and of its thread or counter."""
    if 3 in fields:
        return message(fields[3][0])[6][0].decode(), None
    if 4 in fields:
        thread = message(fields[4][0])
        return tracks[thread[1][0]][0], thread[5][0].decode()
    return (tracks[fields[5][0]][0], fields[2][0].decode()) if 8 in fields else (None, None)


def read_protobuf(path):
    trace, tracks, texts = Trace(), {}, {}
    for packet in map(message, message(path.read_bytes())[1]):
        for fields in map(message, packet[60]):
            tracks[fields[1][0]] = read_track(fields, tracks)
        for interned in map(message, packet[12]):
            for table, entries in interned.items():
                texts.update({(table, e[1][0]): e[2][0].decode() for e in map(message, entries)})
        for event in map(message, packet[11]):
            sort, track, time = event[9][0], tracks[event[11][0]], packet[8][0]
            if sort == 4:
                trace.counters[track].append((time, *struct.unpack("<d", event[44][0])))
            if sort in (1, 3):
                args = {texts[3, a[1][0]]: texts[29, a[17][0]] if 17 in a else a[4][0]
                        for a in map(message, event[4])}
                trace.begin(track, time, texts[2, event[10][0]], texts[1, event[3][0]], args)
            if sort in (2, 3):
                trace.end(track, time, b"".join(event[47] + event[48]), bool(event[48]))
    return trace.finish()


def read_otf2(case, anchor):
    """The events as (kind, location, time, attributes). Fails on any complaint of otf2-print."""
    done = case.run_command("otf2-print", "--warnings-as-errors", anchor)
    case.assertEqual(done.stderr, "")
    case.assertNotIn("INVALID", done.stdout)
    return [(kind, int(location), int(time), rest) for kind, location, time, rest
            in re.findall(r"^([A-Z_]+) +(\d+) +(\d+) *(.*)$", done.stdout, re.M)]
