#include "simulate/random_job.h"

#include "base/array.h"
#include "simulate/simulate.h"
#include "store/writer.h"

#include <stdio.h>
#include <string.h>
#include <unistd.h>

enum { MAX_PROCESSES = 6, THREADS = 3, IDS = WIRE_FIRST_ID + 3, TYPICAL_SAMPLE = 1000000 };

int64_t random_below(uint64_t *state, int64_t limit)
{
    return (int64_t)(simulate_random(state) % (uint64_t)limit);
}

static void require(bool done, const struct error *error)
{
    if (!done) {
        fprintf(stderr, "random job: %s\n", error->text);
        abort();
    }
}

static void add_record(struct random_job *job, struct writer *writer, struct wire_record record)
{
    require(writer_record(writer, &record) && catalog_add(&job->catalog, &record),
            &(struct error){"a record was refused"});
}

static void add_records(struct random_job *job, struct writer *writer, const int64_t *starts,
                        uint32_t processes, uint64_t *random)
{
    static const char *const hosts[] = {"zeta", "alpha", "mu"};
    static const char *const names[IDS] = {"", "", "MPI_Send", "MPI_Barrier", "MPI_Recv"};
    for (uint32_t id = 0; id < processes; id++) {
        add_record(
            job, writer,
            (struct wire_record){
                WIRE_PROCESS, .process = {.id = id,
                                          .rank = (int32_t)(processes - 1 - id),
                                          .size = (int32_t)processes,
                                          .init_entry = starts[id],
                                          .host = hosts[random_below(random, COUNT_OF(hosts))]}});
        for (uint32_t thread = 0; thread < THREADS; thread++)
            add_record(
                job, writer,
                (struct wire_record){
                    WIRE_THREAD,
                    .thread = {.id = thread, .process = id, .role = WIRE_ROLE_MAIN - thread}});
    }
    for (uint32_t id = WIRE_FIRST_ID; id < IDS; id++) {
        add_record(job, writer, (struct wire_record){WIRE_TYPE, .type = {id, names[id]}});
        add_record(
            job, writer,
            (struct wire_record){
                WIRE_SITE, .site = {.id = id, .line = id, .function = "f", .file = "src/a.c"}});
        add_record(
            job, writer,
            (struct wire_record){WIRE_REGION, .region = {id, id == 3 ? 2 : 0, names[id] + 4}});
    }
    catalog_derive(&job->catalog);
}

static struct wire_key random_key(uint64_t *random, uint16_t thread, uint32_t processes)
{
    struct wire_key key = WIRE_EMPTY_KEY;
    key.thread = thread;
    key.type = (uint16_t)random_below(random, IDS);
    key.kind = (uint8_t)key.type;
    key.cpu = (uint16_t)random_below(random, 2);
    key.site = (uint32_t)random_below(random, IDS);
    key.region = (uint32_t)random_below(random, IDS);
    if (wire_in_mpi(key.kind)) {
        key.peer = (int32_t)random_below(random, processes + 2) - 2;
        key.size = (uint8_t)random_below(random, 4);
    }
    return key;
}

/* Cuts a thread's time into pieces, and makes each a cell, some of them with a span. */
static void add_thread(struct wire_batch *batch, struct wire_sample *sample, uint16_t thread,
                       uint32_t processes, uint64_t *random)
{
    for (int64_t at = sample->begin, time; at < sample->end; at += time) {
        time = 1 + random_below(random, TYPICAL_SAMPLE / 2);
        time = MIN(time, sample->end - at);
        struct wire_cell cell = {random_key(random, thread, processes), {[WIRE_TIME] = time}};
        bool span = random_below(random, 3) == 0;
        int64_t *value = cell.value;
        if (wire_in_mpi(cell.key.kind)) {
            value[WIRE_COUNT] = span ? 1 : 1 + random_below(random, MIN(time, 300));
            value[WIRE_SHORTEST] = value[WIRE_LONGEST] = time / value[WIRE_COUNT];
            value[WIRE_SENT] = random_below(random, INT64_C(1) << random_below(random, 36));
            value[WIRE_WAIT] = random_below(random, time);
            value[WIRE_GUESSED] = span ? 0 : value[WIRE_WAIT] >> time % 16;
        }
        if (span) {
            arrput(batch->spans,
                   ((struct wire_span){.begin = at,
                                       .duration = time,
                                       .sent = value[WIRE_SENT],
                                       .wait = value[WIRE_WAIT],
                                       .cell = (uint32_t)arrlenu(batch->cells),
                                       .legs = {(uint32_t)arrlenu(batch->legs), 1},
                                       .flags = value[WIRE_COUNT] ? WIRE_SPAN_COUNTED : 0}));
            arrput(batch->legs, ((struct wire_leg){.bytes = at, .peer = cell.key.peer, .tag = -1}));
        }
        arrput(batch->cells, cell);
    }
    arrput(batch->states,
           ((struct wire_state){.key = random_key(random, thread, processes),
                                .since = sample->end - thread,
                                .pending = {(uint32_t)arrlenu(batch->pending), thread}}));
    if (sample->end % 4)
        wire_batch_gauges(batch, sample, thread)[thread ? WIRE_CPU_TIME : WIRE_RESIDENT] =
            sample->end % 1000003;
    for (int32_t i = 0; i < thread; i++)
        arrput(batch->pending, ((struct wire_leg){.bytes = sample->end, .tag = i}));
}

static void add_sample(struct wire_batch *frame, uint32_t process, int64_t *clock,
                       uint32_t processes, uint64_t *random)
{
    struct wire_batch own = {0};
    struct wire_sample sample = {.process = process, .begin = *clock};
    sample.end = *clock += 1 + random_below(random, 2 * TYPICAL_SAMPLE);
    for (int thread = 0; thread < THREADS; thread++)
        add_thread(&own, &sample, (uint16_t)thread, processes, random);
    sample.cells.count = (uint32_t)arrlenu(own.cells);
    sample.spans.count = (uint32_t)arrlenu(own.spans);
    sample.states.count = (uint32_t)arrlenu(own.states);
    wire_batch_append(frame, &own, &sample, WIRE_ALL_TABLES);
    wire_batch_free(&own);
}

void random_job_make(struct random_job *job, uint64_t seed, int frames)
{
    struct error error = {"cannot make a temporary file"};
    *job = (struct random_job){.path = P_tmpdir "/mpitop-random-XXXXXX"};
    int file = mkstemp(job->path);
    struct writer *writer = file < 0 ? NULL : writer_open(file, &error);
    require(writer, &error);

    int64_t clocks[MAX_PROCESSES] = {0};
    uint32_t processes = 1 + (uint32_t)random_below(&seed, MAX_PROCESSES);
    for (uint32_t i = 0; i < processes; i++)
        clocks[i] = 1 + random_below(&seed, 3 * TYPICAL_SAMPLE);
    add_records(job, writer, clocks, processes, &seed);

    struct wire_batch frame = {0};
    for (int index = 0; index < frames; index++) {
        wire_batch_clear(&frame);
        for (uint32_t i = 0; i < processes; i++)
            if (index == 0 || random_below(&seed, 5))
                add_sample(&frame, i, &clocks[i], processes, &seed);
        for (size_t i = 0; i < arrlenu(frame.samples); i++)
            wire_batch_append(&job->all, &frame, &frame.samples[i], WIRE_ALL_TABLES);
        require(writer_frame(writer, &frame, &error), &error);
        if (index % 3 == 0) {
            char line[32];
            size_t length = (size_t)snprintf(line, sizeof line, "line %d\n", index);
            memcpy(arraddnptr(job->output, length), line, length);
            require(writer_output(writer, 1, clocks[0], line, length, &error), &error);
        }
    }
    wire_batch_free(&frame);
    require(writer_close(writer, &error), &error);
}

void random_job_remove(struct random_job *job)
{
    unlink(job->path);
    catalog_free(&job->catalog);
    wire_batch_free(&job->all);
    arrfree(job->output);
}
