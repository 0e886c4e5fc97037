/*
 * The load generator: run as the job of `mpitop record --interface lo`, it reports a simulated job
 * in real time. Each rank has the agent's own channel, over TCP with CURVE or through its node's
 * relay, and each node a clock that the collector has to align. Prints what it sent, as JSON.
 *
 * links: simulate stream
 */
#include "base/array.h"
#include "base/host.h"
#include "simulate/reports.h"
#include "store/writer.h"
#include "stream/channel.h"

#include <inttypes.h>
#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>
#include <zmq.h>

#define LONGEST_WAIT (90 * SECOND) /* to connect, and to be acknowledged */

enum { RANKS_A_WORKER = 4096 }; /* a rank takes up to three descriptors */

/* Shared by the workers. */
struct progress {
    pthread_barrier_t connected;
    _Atomic int64_t origin, calls, samples, unconnected, undelivered;
};

struct worker {
    struct progress *progress;
    struct reports reports;
    struct channel *channels;
    uint32_t first, count;
};

static void sleep_until(int64_t time)
{
    struct timespec until = {time / SECOND, time % SECOND};
    clock_nanosleep(CLOCK_MONOTONIC, TIMER_ABSTIME, &until, NULL);
}

/* Returns how many are still owed an answer at the deadline. */
static int64_t settle(struct worker *worker, int64_t deadline)
{
    for (;;) {
        int64_t start = host_now(), busy = 0;
        for (uint32_t i = 0; i < worker->count; i++) {
            if (channel_busy(&worker->channels[i]))
                channel_advance(&worker->channels[i]);
            busy += channel_busy(&worker->channels[i]);
        }
        int64_t now = host_now();
        if (!busy || now >= deadline)
            return busy;
        sleep_until(MIN(deadline, now + MILLISECOND + 4 * (now - start)));
    }
}

static void connect_all(struct worker *worker, const struct wire_contact *contact)
{
    const struct simulation *simulation = worker->reports.simulation;
    void *context = zmq_ctx_new();
    zmq_ctx_set(context, ZMQ_MAX_SOCKETS, 2 * RANKS_A_WORKER);
    worker->channels = array_zeroed(worker->count, sizeof *worker->channels);
    bool relayed = (int32_t)simulation->ranks > contact->relay_above;
    for (uint32_t i = 0; i < worker->count; i++) {
        /* Real nodes greet their relays side by side, each on its own cores. These take turns. */
        if (relayed && i % simulation->ranks_per_node == 0)
            settle(worker, host_now() + LONGEST_WAIT);
        channel_open(
            &worker->channels[i],
            &(struct channel_setup){context, contact,
                                    .clock = (worker->first + i) / simulation->ranks_per_node,
                                    .ranks = (int32_t)simulation->ranks});
    }
    worker->progress->unconnected += settle(worker, host_now() + LONGEST_WAIT);

    /* The collector knows no rank yet, so the interval that it names is not yet the job's. */
    struct channel *first = worker->channels;
    for (uint32_t i = 0; i < worker->count; i++)
        first[i].interval = writer_interval(simulation->ranks);
    if (pthread_barrier_wait(&worker->progress->connected) != 0)
        worker->progress->origin = channel_next_harvest(first, host_now());
    pthread_barrier_wait(&worker->progress->connected);
}

static void report_all(struct worker *worker)
{
    int64_t origin = worker->progress->origin, end = origin + worker->reports.simulation->duration;
    int64_t interval = writer_interval(worker->reports.simulation->ranks);
    for (int64_t index = 0;; index++) {
        int64_t due = origin + (index + 1) * interval;
        settle(worker, due);
        sleep_until(due);
        for (uint32_t i = 0; i < worker->count; i++) {
            const struct wire_report *report =
                reports_make(&worker->reports, worker->first + i, index, origin);
            if (!report)
                return;
            worker->channels[i].hurried = report->batch.samples[0].end > end;
            channel_send(&worker->channels[i], report);
            channel_advance(&worker->channels[i]);
            worker->progress->calls += reports_calls(&report->batch);
            worker->progress->samples++;
            /* A real agent is awake when its answer comes; this keeps ours nearly so. */
            if (i >= 32)
                channel_advance(&worker->channels[i - 32]);
        }
    }
}

static struct progress *share_progress(unsigned workers)
{
    struct progress *progress =
        mmap(NULL, sizeof *progress, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    pthread_barrierattr_t shared;
    pthread_barrierattr_init(&shared);
    pthread_barrierattr_setpshared(&shared, PTHREAD_PROCESS_SHARED);
    pthread_barrier_init(&progress->connected, &shared, workers);
    return progress;
}

int main(int argc, char **argv)
{
    const char *text = getenv(WIRE_CONTACT_VARIABLE);
    struct wire_contact contact;
    if (argc != 4 || !text || !wire_contact_decode(text, &contact) || !contact.address_count) {
        fputs("usage: mpitop record --interface lo -- simulate-ranks RANKS RANKS_A_NODE SECONDS\n",
              stderr);
        return 2;
    }
    contact.socket[0] = '\0'; /* which leaves only TCP */
    struct simulation simulation = {.ranks = (uint32_t)strtoul(argv[1], NULL, 10),
                                    .ranks_per_node = (uint32_t)strtoul(argv[2], NULL, 10),
                                    .duration = (int64_t)(strtod(argv[3], NULL) * 1e9)};
    struct rlimit limit;
    getrlimit(RLIMIT_NOFILE, &limit);
    limit.rlim_cur = limit.rlim_max;
    setrlimit(RLIMIT_NOFILE, &limit);

    int64_t start = host_now();
    struct progress *progress =
        share_progress((simulation.ranks + RANKS_A_WORKER - 1) / RANKS_A_WORKER);
    for (uint32_t first = 0; first < simulation.ranks; first += RANKS_A_WORKER) {
        if (fork() != 0)
            continue;
        prctl(PR_SET_PDEATHSIG, SIGKILL);
        struct worker worker = {progress,
                                {.simulation = &simulation},
                                NULL,
                                first,
                                MIN(RANKS_A_WORKER, simulation.ranks - first)};
        connect_all(&worker, &contact);
        report_all(&worker);
        progress->undelivered += settle(&worker, host_now() + LONGEST_WAIT);
        _exit(0);
    }
    int failed = 0;
    for (int status; wait(&status) > 0;)
        failed |= status != 0;

    printf("{\"connecting\": %.3f, \"lag\": %.3f, \"calls\": %" PRId64 ", \"samples\": %" PRId64
           ", \"unconnected\": %" PRId64 ", \"undelivered\": %" PRId64 "}\n",
           (double)(progress->origin - start) / 1e9,
           (double)(host_now() - progress->origin - simulation.duration) / 1e9, progress->calls,
           progress->samples, progress->unconnected, progress->undelivered);
    return failed || progress->unconnected || progress->undelivered;
}
