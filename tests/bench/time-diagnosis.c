/*
 * Times the diagnosis of simulated jobs: what a screen asks for in a refresh, and what the
 * collector does with each frame. Prints lines of a name and a figure.
 *
 * links: waits diagnose simulate
 */
#include "base/array.h"
#include "diagnose/efficiency.h"
#include "diagnose/findings.h"
#include "diagnose/hang.h"
#include "diagnose/places.h"
#include "profile/moment.h"
#include "simulate/model.h"
#include "simulate/simulate.h"
#include "waits/waits.h"

#include <stdio.h>
#include <time.h>

enum { REPEATS = 5, RANKS = 4096, RANKS_PER_NODE = 64, CURVE_BINS = 100 };

static struct error error = {"usage: time-diagnosis RECORDING"};

static double milliseconds(void)
{
    struct timespec now;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    return (double)now.tv_sec * 1e3 + (double)now.tv_nsec / 1e6;
}

static void check(bool done)
{
    if (!done) {
        fprintf(stderr, "time-diagnosis: %s\n", error.text);
        exit(1);
    }
}

static void measure_efficiency(struct recording *recording)
{
    struct efficiency efficiency;
    check(efficiency_measure(recording, (struct efficiency_scope){0}, &efficiency, &error));
}

static void draw_curve(struct recording *recording)
{
    struct efficiency curve[CURVE_BINS];
    check(efficiency_curve(recording, (struct efficiency_scope){0}, CURVE_BINS, curve, &error));
}

static void find_in(struct recording *recording, int64_t from, int64_t to)
{
    struct finding *findings = NULL;
    check(findings_collect(recording, from, to, &findings, &error));
    check(findings || error_set(&error, "the slow rank was not found"));
    findings_free(findings);
}

static void find_in_run(struct recording *recording)
{
    find_in(recording, 0, 0);
}

static void find_in_range(struct recording *recording)
{
    find_in(recording, recording_end(recording) / 7, recording_end(recording) / 7 * 5);
}

static void time_refresh(const char *name, void (*task)(struct recording *recording),
                         const char *path)
{
    double best = 1e300;
    for (int i = 0; i < REPEATS; i++) {
        struct recording *recording = recording_open(path, &error);
        check(recording);
        double start = milliseconds();
        task(recording);
        double time = milliseconds() - start;
        best = MIN(best, time);
        recording_close(recording);
    }
    printf("%s %.1f\n", name, best);
}

static void add_record(void *catalog, const struct wire_record *record)
{
    catalog_add(catalog, record);
}

static struct catalog catalog_of(const struct model *model)
{
    struct catalog catalog = {0};
    model_records(model, add_record, &catalog);
    catalog_derive(&catalog);
    return catalog;
}

/* All ranks but one wait in a barrier. */
static void time_hang(void)
{
    struct model *model = model_new(RANKS, RANKS_PER_NODE);
    model_work(model, RANKS / 3, 2 * HANG_STALL_AFTER, WIRE_NONE);
    model_collective(model, MODEL_BARRIER, WIRE_PEER_NONE);
    struct catalog catalog = catalog_of(model);
    struct wire_batch moment = {0};
    while (moment_time(&moment) < HANG_STALL_AFTER + SECOND)
        model_frame(model, MODEL_LONG_CALLS, &moment);

    struct finding finding;
    double start = milliseconds();
    check(hang_find(&catalog, &moment, &finding) || error_set(&error, "the stall was not found"));
    printf("hang %.1f\n", milliseconds() - start);
    finding_free(&finding);
    wire_batch_free(&moment);
    catalog_free(&catalog);
    model_free(model);
}

/* A stencil with a slow rank. Prints the share of a core that its waits take, and the calls. */
static void time_waits(const char *name, int32_t ranks, int64_t work, enum model_detail detail)
{
    enum { CALLS_PER_STEP = 6 };
    struct model *model = model_new(ranks, RANKS_PER_NODE);
    int64_t steps = SECOND / 2 / work;
    for (int64_t step = 0; step < steps; step++) {
        for (int32_t rank = 0; rank < ranks; rank++)
            model_work(model, rank, rank == 1 ? work : work * 3 / 4, MODEL_USUAL);
        model_exchange(model, 64);
        model_collective(model, MODEL_BARRIER, WIRE_PEER_NONE);
    }
    model_finalize(model);

    struct catalog catalog = catalog_of(model);
    struct waits *waits = waits_new();
    struct wire_batch frame = {0};
    double spent = 0, samples = 0;
    for (bool more = true; more;) {
        more = model_frame(model, detail, &frame);
        double start = milliseconds();
        (detail == MODEL_TRACE ? waits_fill_late : waits_fill)(waits, &catalog, &frame);
        spent += milliseconds() - start;
        samples += (double)arrlen(frame.samples);
    }
    if (detail == MODEL_TRACE)
        printf("%s %.1f\n", name, spent * 1e6 / (double)(steps * ranks * CALLS_PER_STEP));
    else
        printf("%s %.1f\n", name, spent / samples * ranks);
    wire_batch_free(&frame);
    waits_free(waits);
    catalog_free(&catalog);
    model_free(model);
}

int main(int argc, char **argv)
{
    check(argc == 2);
    time_refresh("efficiency", measure_efficiency, argv[1]);
    time_refresh("curve", draw_curve, argv[1]);
    time_refresh("findings", find_in_run, argv[1]);
    time_refresh("range", find_in_range, argv[1]);
    time_hang();
    time_waits("frame", RANKS, 25 * MILLISECOND, MODEL_LONG_CALLS);
    time_waits("call", 2, 3000, MODEL_TRACE);
    return 0;
}
