/*
 * Writes the trace of a made-up job whose every figure is known. Four ranks on two nodes do 40
 * rounds of 100 ms:
 *
 *     compute in the region "solve" for 40 ms; rank 2 for 70 ms
 *     0 sends 4 KiB to 1, and 2 sends 64 KiB to 3, which takes 2 ms
 *     MPI_Allreduce, until 80 ms into the round
 *     compute for 20 ms
 *
 * With a second argument, every name and the output hold that text.
 *
 * links: store
 */
#include "base/array.h"
#include "store/writer.h"

#include <fcntl.h>
#include <stdio.h>
#include <string.h>

#define MS MILLISECOND

enum { RANKS = 4, ROUNDS = 40, UNTRACED_ROUND = 10, SEND = WIRE_FIRST_ID, RECV, ALLREDUCE };
enum { SOLVE = WIRE_FIRST_ID, WORLD = WIRE_FIRST_ID };

static const int64_t origin = 10 * MS, round_time = 100 * MS;

#define RECORD(writer, kind, member, ...)                                                          \
    writer_record(writer, &(struct wire_record){kind, .member = {__VA_ARGS__}})

static void write_records(struct writer *writer, const char *odd)
{
    static const char *const types[] = {"MPI_Send", "MPI_Recv", "MPI_Allreduce"};
    int64_t end = origin + ROUNDS * round_time;
    RECORD(writer, WIRE_JOB, job, .started = 4000000000 * SECOND, .ended = end,
           .interval = round_time, .flags = WIRE_JOB_TRACE | WIRE_JOB_SIMULATED,
           .command = odd ? odd : "mpiexec ./known", .directory = ".");
    for (uint32_t i = 0; i < COUNT_OF(types); i++) {
        RECORD(writer, WIRE_TYPE, type, SEND + i, types[i]);
        RECORD(writer, WIRE_SITE, site, SEND + i, 10 * (i + 1), .function = odd ? odd : "step",
               .file = odd ? odd : "known.c");
    }
    RECORD(writer, WIRE_REGION, region, SOLVE, WIRE_NONE, odd ? odd : "solve");
    RECORD(writer, WIRE_COMM, comm, WORLD, .size = RANKS, .name = odd ? odd : "MPI_COMM_WORLD",
           .members = "0-3");
    for (uint32_t id = 0; id < RANKS; id++) {
        /* Ids are in the order of arrival, which is not that of ranks. */
        int32_t rank = RANKS - 1 - (int32_t)id;
        RECORD(writer, WIRE_PROCESS, process, id, 0, rank, RANKS, 100 + rank, WIRE_ENDING_FINALIZED,
               .init_entry = origin, .init_return = origin, .finalize_entry = end, .end = end,
               .cpus = 4,
               .host = rank < 2 ? "alpha"
                       : odd    ? odd
                                : "beta",
               .program = odd ? odd : "/opt/known", .library = "Known MPI");
        RECORD(writer, WIRE_THREAD, thread, 0, id, WIRE_ROLE_MAIN, 100 + rank, odd ? odd : "known",
               "0-3");
    }
}

struct step {
    uint16_t type;
    int64_t until, wait; /* in the round */
    struct wire_leg leg;
};

static void add_step(struct wire_batch *batch, int32_t rank, int64_t begin, int64_t end,
                     struct step step)
{
    bool call = step.type >= SEND, message = call && step.type != ALLREDUCE;
    struct wire_cell cell = {WIRE_EMPTY_KEY,
                             {[WIRE_COUNT] = step.type != WIRE_TYPE_RUNNING,
                              [WIRE_TIME] = end - begin,
                              [WIRE_WAIT] = step.wait}};
    cell.key.type = step.type;
    cell.key.cpu = (uint16_t)(rank % 2);
    cell.key.kind = message ? WIRE_KIND_POINT_TO_POINT
                    : call  ? WIRE_KIND_COLLECTIVE
                            : (uint8_t)step.type;
    cell.key.region = step.type == WIRE_TYPE_MARKER ? SOLVE : WIRE_NONE;
    if (rank == 2 && step.type == WIRE_TYPE_MARKER) {
        cell.value[WIRE_CAUSED] = (RANKS - 1) * 30 * MS;
        cell.key.awaits = WIRE_AWAITS_ALL;
    }
    if (call) {
        struct wire_cell length = {WIRE_EMPTY_KEY, {[WIRE_COUNT] = 1}};
        length.key.site = cell.key.site = length.key.type = step.type;
        length.key.kind = cell.key.kind;
        length.key.length = wire_length_class((uint64_t)(end - begin));
        arrput(batch->lengths, length);
        cell.key.comm = WORLD;
        cell.key.awaits = step.type == SEND ? WIRE_AWAITS_RECEIVER
                          : message         ? WIRE_AWAITS_SENDER
                                            : WIRE_AWAITS_ALL;
        cell.key.size = wire_size_class((uint64_t)step.leg.bytes);
        cell.key.peer = step.leg.peer;
        cell.value[step.type == RECV ? WIRE_RECEIVED : WIRE_SENT] = step.leg.bytes;
        cell.value[WIRE_MESSAGES] = step.type == SEND;
        cell.value[WIRE_SHORTEST] = cell.value[WIRE_LONGEST] = end - begin;
    }
    arrput(batch->spans, ((struct wire_span){begin,
                                             end - begin,
                                             0,
                                             cell.value[WIRE_SENT],
                                             cell.value[WIRE_RECEIVED],
                                             step.wait,
                                             (uint32_t)arrlen(batch->cells),
                                             {(uint32_t)arrlen(batch->legs), call},
                                             (uint8_t)cell.value[WIRE_COUNT]}));
    if (call)
        arrput(batch->legs, step.leg);
    arrput(batch->cells, cell);
}

static void add_round(struct wire_batch *batch, int32_t rank, uint32_t round)
{
    const uint8_t whole = WIRE_LEG_POSTED | WIRE_LEG_COMPLETED;
    int64_t begin = origin + round * round_time, own = rank == 2 ? 70 * MS : 40 * MS;
    int64_t sent = rank >= 2 ? 70 * MS : 40 * MS;
    const struct step steps[] = {
        {WIRE_TYPE_MARKER, own, 0, {0}},
        {rank % 2 ? RECV : SEND,
         sent + 2 * MS,
         sent - own,
         {rank < 2 ? 4096 : 65536, round + 1, WORLD, rank ^ 1, 7,
          rank % 2 ? WIRE_LEG_RECEIVE : WIRE_LEG_SEND, whole}},
        {ALLREDUCE,
         80 * MS,
         70 * MS - sent,
         {8, round + 1, WORLD, WIRE_PEER_NONE, ALLREDUCE, WIRE_LEG_COLLECTIVE, whole}},
        {WIRE_TYPE_RUNNING, round_time, 0, {0}},
    };
    uint32_t count = COUNT_OF(steps), index = (uint32_t)arrlen(batch->samples);
    for (uint32_t i = 0; i < count; i++)
        add_step(batch, rank, begin + (i ? steps[i - 1].until : 0), begin + steps[i].until,
                 steps[i]);
    arrput(batch->states,
           ((struct wire_state){.key = arrlast(batch->cells).key, .since = begin + 80 * MS}));
    arrput(batch->samples,
           ((struct wire_sample){
               (uint32_t)(RANKS - 1 - rank), round == UNTRACED_ROUND ? 0 : WIRE_SAMPLE_TRACED,
               begin, begin + round_time, .cells = {index * count, count},
               .lengths = {index * 2, 2}, .spans = {index * count, count}, .states = {index, 1}}));
    int64_t *gauges = wire_batch_gauges(batch, &arrlast(batch->samples), 0);
    gauges[WIRE_RESIDENT] = (rank + 1) << 20;
    gauges[WIRE_CPU_TIME] = (round + 1) * round_time;
    gauges[WIRE_PREEMPTIONS] = gauges[WIRE_MIGRATIONS] = 0;
}

static bool write_rounds(struct writer *writer, const char *odd, struct error *error)
{
    struct wire_batch frame = {0};
    bool written = true;
    for (uint32_t round = 0; round < ROUNDS && written; round++) {
        char line[512];
        snprintf(line, sizeof line, "round %u: %s\n", round,
                 odd          ? odd
                 : round == 5 ? "slow"
                              : "fine");
        wire_batch_clear(&frame);
        for (int32_t rank = RANKS - 1; rank >= 0; rank--)
            add_round(&frame, rank, round);
        written = writer_frame(writer, &frame, error) &&
                  writer_output(writer, round == 5 ? 2 : 1, origin + (round + 1) * round_time, line,
                                strlen(line), error);
    }
    wire_batch_free(&frame);
    return written;
}

int main(int argc, char **argv)
{
    struct error error = {"usage: known-job NEW_FILE [TEXT]"};
    int file = argc > 1 ? open(argv[1], O_RDWR | O_CREAT | O_EXCL, 0600) : -1;
    struct writer *writer = file < 0 ? NULL : writer_open(file, &error);
    if (writer) {
        write_records(writer, argv[2]);
        if (write_rounds(writer, argv[2], &error) && writer_close(writer, &error))
            return 0;
    }
    fprintf(stderr, "%s\n", error.text);
    return 1;
}
