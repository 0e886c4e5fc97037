/* The records of the simulated job, and its recording. stencil.c makes its samples. */
#include "simulate/simulate.h"

#include "base/array.h"
#include "simulate/stencil.h"
#include "store/writer.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>

static const char *const type_names[TYPES] = {[INIT] = "MPI_Init",  "MPI_Irecv",     "MPI_Isend",
                                              "MPI_Waitall",        "MPI_Allreduce", "MPI_Bcast",
                                              "MPI_File_write_all", "MPI_Finalize"};

static const struct wire_site sites[SITES] = {
    [INIT] = {.function = "main", .file = "main.c", .line = 21},
    [IRECV] = {.function = "exchange_halo", .file = "halo.c", .line = 40},
    [ISEND] = {.function = "exchange_halo", .file = "halo.c", .line = 47},
    [WAITALL] = {.function = "exchange_halo", .file = "halo.c", .line = 52},
    [ALLREDUCE] = {.function = "norm", .file = "norm.c", .line = 88},
    [BCAST] = {.function = "read_forcing", .file = "forcing.c", .line = 130},
    [WRITE] = {.function = "checkpoint", .file = "output.c", .line = 64},
    [FINALIZE] = {.function = "main", .file = "main.c", .line = 75},
    [SECOND_ALLREDUCE] = {.function = "time_step", .file = "step.c", .line = 203},
};

static const struct wire_region regions[REGIONS] = {
    [SOLVE] = {SOLVE, WIRE_NONE, "solve"}, {SMOOTH, SOLVE, "smooth"}, {NORM, SOLVE, "norm"}};

typedef void record_taker(void *context, const struct wire_record *record);

static void give_process(const struct simulation *simulation, uint32_t rank, bool ended,
                         record_taker *take, void *context)
{
    char host[32], cpu[16];
    snprintf(host, sizeof host, "sim-%03u", rank / simulation->ranks_per_node);
    snprintf(cpu, sizeof cpu, "%u", rank % simulation->ranks_per_node);
    int64_t entry = stencil_sample_end(simulation, rank, -1), end = ORIGIN + simulation->duration;
    struct wire_record process = {
        WIRE_PROCESS, .process = {.id = rank,
                                  .rank = (int32_t)rank,
                                  .size = (int32_t)simulation->ranks,
                                  .pid = 4000 + (int32_t)rank,
                                  .ending = ended ? WIRE_ENDING_FINALIZED : WIRE_ENDING_NONE,
                                  .init_entry = entry,
                                  .init_return = entry + START_UP,
                                  .finalize_entry = ended ? end - START_UP : 0,
                                  .end = ended ? end : 0,
                                  .cpus = (int32_t)simulation->ranks_per_node,
                                  .host = host,
                                  .program = "./stencil",
                                  .library = "simulated MPI",
                                  .clock = "tsc"}};
    take(context, &process);
    for (uint32_t id = 0; !ended && id < 2; id++)
        take(context, &(struct wire_record){
                          WIRE_THREAD, .thread = {id, rank, id ? WIRE_ROLE_WORKER : WIRE_ROLE_MAIN,
                                                  4000 + (int32_t)(rank + id),
                                                  id ? "progress" : "stencil", cpu}});
}

static void give_names(const struct simulation *simulation, record_taker *take, void *context)
{
    for (uint32_t id = WIRE_FIRST_ID; id < TYPES; id++)
        take(context, &(struct wire_record){WIRE_TYPE, .type = {id, type_names[id]}});
    for (uint32_t id = WIRE_FIRST_ID; id < SITES; id++) {
        struct wire_record record = {WIRE_SITE, .site = sites[id]};
        record.site.id = id;
        take(context, &record);
    }
    for (uint32_t id = WIRE_FIRST_ID; id < REGIONS; id++)
        take(context, &(struct wire_record){WIRE_REGION, .region = regions[id]});
    char members[32];
    snprintf(members, sizeof members, "0-%u", simulation->ranks - 1);
    take(context, &(struct wire_record){WIRE_COMM, .comm = {.id = WORLD,
                                                            .size = (int32_t)simulation->ranks,
                                                            .identity = 1,
                                                            .name = "MPI_COMM_WORLD",
                                                            .members = members}});
}

void simulate_records(const struct simulation *simulation, bool ended, record_taker *take,
                      void *context)
{
    char command[64];
    snprintf(command, sizeof command, "mpiexec -n %u ./stencil", simulation->ranks);
    take(context, &(struct wire_record){
                      WIRE_JOB, .job = {.started = 1798761600 * SECOND,
                                        .ended = ended ? 2 * ORIGIN + simulation->duration : 0,
                                        .interval = writer_interval(simulation->ranks),
                                        .flags = WIRE_JOB_SIMULATED,
                                        .command = command,
                                        .host = "sim-login",
                                        .version = MPITOP_VERSION}});
    if (!ended)
        give_names(simulation, take, context);
    for (uint32_t rank = 0; rank < simulation->ranks; rank++)
        give_process(simulation, rank, ended, take, context);
}

static void write_record(void *writer, const struct wire_record *record)
{
    writer_record(writer, record);
}

static bool write_samples(const struct simulation *simulation, struct writer *writer,
                          struct error *error)
{
    struct wire_batch frame = {0};
    bool written = true;
    for (int64_t index = 0, more = 1; more && written; index++) {
        for (uint32_t rank = 0; rank < simulation->ranks; rank++)
            more = simulate_sample(simulation, rank, index, &frame);
        int64_t now = stencil_sample_end(simulation, 0, index) + MILLISECOND;
        if (!more || writer_frame_due(writer, now)) {
            written = writer_frame(writer, &frame, error);
            wire_batch_clear(&frame);
        }
        if (more && index % 10 == 0) {
            char line[64];
            int length = snprintf(line, sizeof line, "step %lld: residual %.3e\n",
                                  (long long)index * 12, 1 / ((double)index + 1));
            written = written && writer_output(writer, 1, now, line, (size_t)length, error);
        }
    }
    wire_batch_free(&frame);
    return written;
}

bool simulate_recording(const struct simulation *simulation, const char *path, struct error *error)
{
    if (simulation->ranks == 0 || simulation->ranks_per_node == 0 ||
        simulation->duration < 4 * START_UP)
        return error_set(error, "a simulated job needs a rank and 0.12 s");
    int file = open(path, O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
    if (file < 0)
        return error_set(error, "cannot create %s: %s", path, strerror(errno));
    struct writer *writer = writer_open(file, error);
    if (!writer)
        return false;
    simulate_records(simulation, false, write_record, writer);
    bool written = write_samples(simulation, writer, error);
    simulate_records(simulation, true, write_record, writer);
    return writer_close(writer, error) && written;
}
