#include "measure/meter.h"

#include "measure/budget.h"
#include "measure/region.h"

#include <linux/membarrier.h>
#include <pthread.h>
#include <sched.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>
#if __has_include(<sys/rseq.h>)
#include <sys/rseq.h>
#endif

/* In nanoseconds. */
enum {
    SHORTEST_SPAN = 2000,
    SHORTEST_TRACED_BURST = 100000, /* a trace has the others as the gaps between its calls */
    FIRST_PAUSE = 50000,
    LONGEST_PAUSE = 2000000,
    PATIENCE = 1000000000,
};

THREAD_LOCAL struct meter *meter_self;
_Atomic uint64_t meter_cut;

static struct meter *_Atomic meters;
static atomic_bool started;
static _Atomic uint32_t span_quota = 64;
static bool tracing, has_barrier;
static uint64_t shortest_span, shortest_traced_burst;
static pthread_key_t exit_key;

static void set_bars(struct meter *meter, const struct journal *journal)
{
    bool all_calls = journal->tracing || meter->momentum >= journal->bar;
    meter->call_bar = all_calls ? 0 : journal->bar;
    meter->other_bar = journal->tracing ? shortest_traced_burst : journal->bar;
}

/* What began before the cut has a span in the last sample, which needs its end in this one. */
static uint8_t weight_of(const struct meter *meter, uint64_t ticks)
{
    return meter->now.since < meter->from ? UINT8_MAX : journal_weight(ticks);
}

/*
 * The send that ends another rank's long wait is itself short, but comes soon after something
 * long. So calls that communicate inherit the weight of what went before, less with each.
 */
static uint64_t inherit(struct meter *meter, uint64_t duration, bool communicates)
{
    uint64_t weight = communicates && meter->momentum > duration ? meter->momentum : duration;
    meter->momentum -= meter->momentum / (communicates ? 4 : 16);
    if (duration > meter->momentum)
        meter->momentum = duration;
    return weight;
}

void meter_note_call(struct meter *meter, const struct cell *cell, uint64_t now, int64_t sent,
                     int64_t received)
{
    struct bank *bank = PEEK(meter->bank);
    struct journal *journal = &bank->journal;
    uint64_t since = meter->now.since, weight = now - since;
    if (!journal->tracing)
        weight = inherit(meter, weight, journal->new_legs > 0);
    if (journal->tracing || weight >= journal->bar || since < meter->from)
        journal_add(journal, (struct entry){.since = since,
                                            .until = now,
                                            .sent = sent,
                                            .received = received,
                                            .cell = (uint16_t)(cell - bank->totals.cells),
                                            .weight = weight_of(meter, weight),
                                            .counted = true});
    else
        journal_skip(journal);
    set_bars(meter, journal);
}

void meter_note_burst(struct meter *meter, struct cell *cell, uint64_t now)
{
    struct bank *bank = PEEK(meter->bank);
    struct journal *journal = &bank->journal;
    uint64_t since = meter->now.since, duration = now - since;
    bool wanted = journal->tracing ? meter->boundary || duration >= shortest_traced_burst
                                   : duration >= journal->bar;
    if (wanted || since < meter->from)
        journal_add(journal, (struct entry){.since = since,
                                            .until = now,
                                            .cell = (uint16_t)(cell - bank->totals.cells),
                                            .weight = weight_of(meter, duration),
                                            .counted = meter->entered});
    cell->count += meter->entered;
    meter->entered = meter->boundary = false;
    if (duration > meter->momentum)
        meter->momentum = duration;
    set_bars(meter, journal);
}

static void end_burst_at_boundary(struct meter *meter)
{
    uint64_t now = meter_open(meter);
    meter->boundary = true;
    meter->other_bar = 0;
    meter_end_burst(meter, now, WIRE_NONE, PEEK(*meter->cpu));
}

static void change_region(struct meter *meter, bool entry)
{
    end_burst_at_boundary(meter);
    meter->now.region = region_now();
    meter->entered = entry;
    meter->boundary = true;
    meter->other_bar = 0;
    meter_close(meter);
}

/* A region inside a callback from MPI is part of that call's time. */
static bool may_mark(const char *name)
{
    return name && !(meter_self && meter_self->now.frame);
}

void meter_begin_region(const char *name)
{
    if (!may_mark(name))
        return;
    struct meter *meter = meter_self ? meter_self : meter_attach();
    region_begin(name);
    if (meter)
        change_region(meter, true);
}

void meter_end_region(const char *name)
{
    if (may_mark(name) && region_end(name) && meter_self)
        change_region(meter_self, false);
}

uint64_t meter_turn(struct meter *meter)
{
    uint64_t cut = LOAD(meter_cut);
    meter->at_cut = meter->now;
    meter->closed = PEEK(meter->bank);
    STORE(meter->bank, &meter->banks[meter->closed == &meter->banks[0]]);
    if (cut > meter->from)
        meter->from = cut;
    meter->call_bar = meter->other_bar = 0;
    STORE(meter->cut, cut);
    return clock_ticks();
}

void *meter_scratch(struct meter *meter, size_t size)
{
    if (size > meter->scratch_size) {
        void *larger = budget_grow(meter->scratch, meter->scratch_size, size, NEED_TOTALS);
        if (!larger)
            return NULL;
        meter->scratch = larger;
        meter->scratch_size = size;
    }
    return meter->scratch;
}

void meter_recycle(struct bank *bank)
{
    totals_clear(&bank->totals);
    journal_reset(&bank->journal, tracing, PEEK(span_quota), shortest_span);
}

static struct meter *create(void)
{
    struct meter *meter = budget_take(sizeof *meter, NEED_TOTALS);
    if (!meter)
        return NULL;
    if (!totals_create(&meter->banks[0].totals) || !totals_create(&meter->banks[1].totals)) {
        totals_destroy(&meter->banks[0].totals);
        totals_destroy(&meter->banks[1].totals);
        budget_give(meter, sizeof *meter);
        return NULL;
    }
    meter_recycle(&meter->banks[0]);
    meter_recycle(&meter->banks[1]);
    meter->bank = meter->banks;
    meter->taken = true;
    meter->task = -1;
    meter->next = LOAD(meters);
    while (!atomic_compare_exchange_weak(&meters, &meter->next, meter))
        continue;
    return meter;
}

/* Threads that come and go take over each other's meters, with whatever those still hold. */
static struct meter *reuse(void)
{
    for (struct meter *meter = LOAD(meters); meter; meter = meter->next)
        if (!PEEK(meter->taken) && !atomic_exchange(&meter->taken, true))
            return meter;
    return NULL;
}

/* The kernel keeps the thread's cpu up to date in the area of its restartable sequences. */
static const _Atomic uint32_t *find_cpu(struct meter *meter)
{
#if __has_include(<sys/rseq.h>)
    if (__rseq_size > 0) {
        char *area = (char *)__builtin_thread_pointer() + __rseq_offset;
        return (const _Atomic uint32_t *)(area + offsetof(struct rseq, cpu_id));
    }
#endif
    meter->last_cpu = (uint32_t)sched_getcpu();
    return &meter->last_cpu;
}

/* `start` is 0 for now. */
static struct meter *attach(uint64_t start)
{
    struct meter *meter = reuse();
    if (!meter && !(meter = create()))
        return NULL;
    meter->cpu = find_cpu(meter);
    int32_t tid = (int32_t)syscall(SYS_gettid);
    uint64_t now = meter_open(meter);
    /* The calls of the meter's last thread may not have been harvested yet. */
    meter->now = (struct activity){.since = start ? start : now,
                                   .region = region_now(),
                                   .tid = tid,
                                   .has_called = meter->now.has_called &&
                                                 PEEK(meter->bank)->totals.count > 1};
    meter->from = meter->now.since;
    meter->entered = meter->now.region != WIRE_NONE;
    meter->call_bar = meter->other_bar = meter->momentum = 0;
    meter_close(meter);
    pthread_setspecific(exit_key, meter);
    return meter_self = meter;
}

static void detach(void *pointer)
{
    struct meter *meter = pointer;
    if (meter->now.frame) /* it ended inside MPI_Init or MPI_Finalize */
        meter_end_call(meter, meter_open(meter), meter->now.call, 0, 0, 0);
    end_burst_at_boundary(meter);
    meter->now.since = 0;
    meter_close(meter);
    meter_self = NULL;
    STORE(meter->taken, false);
}

struct meter *meter_attach(void)
{
    return LOAD(started) ? attach(0) : NULL;
}

struct meter *meter_start(uint64_t start, bool trace)
{
    if (pthread_key_create(&exit_key, detach) != 0)
        return NULL;
    /* Registering is quick only while the process has one thread. */
    has_barrier = syscall(SYS_membarrier, MEMBARRIER_CMD_REGISTER_PRIVATE_EXPEDITED, 0, 0) == 0;
    tracing = trace;
    shortest_span = clock_ticks_in(SHORTEST_SPAN);
    shortest_traced_burst = clock_ticks_in(SHORTEST_TRACED_BURST);
    struct meter *first = attach(start);
    STORE(started, first != NULL);
    return first;
}

void meter_set_quota(uint32_t quota)
{
    STORE(span_quota, quota);
}

struct meter *meter_list(void)
{
    return LOAD(meters);
}

static void pause_for(long nanoseconds)
{
    nanosleep(&(struct timespec){.tv_nsec = nanoseconds}, NULL);
}

struct instant meter_announce_cut(void)
{
    struct instant before = clock_now();
    uint64_t cut = clock_ticks();
    atomic_store(&meter_cut, cut);
    /* Without the barrier, wait until every store that was under way has long arrived. */
    if (!has_barrier || syscall(SYS_membarrier, MEMBARRIER_CMD_PRIVATE_EXPEDITED, 0, 0) != 0)
        pause_for(FIRST_PAUSE);
    uint64_t later = cut > before.ticks ? cut - before.ticks : 0;
    return (struct instant){.ticks = cut, .time = before.time + (int64_t)clock_nanoseconds(later)};
}

static struct bank *try_collect(struct meter *meter, struct activity *activity)
{
    uint64_t cut = PEEK(meter_cut);
    bool idle = !LOAD(meter->busy);
    struct bank *bank = LOAD(meter->bank);
    shared_read(activity, &meter->now, sizeof *activity);
    idle = idle && !LOAD(meter->busy);
    if (LOAD(meter->cut) != cut)
        return idle ? bank : NULL;
    *activity = meter->at_cut;
    return meter->closed;
}

struct bank *meter_collect(struct meter *meter, struct activity *activity)
{
    /* A window lasts nanoseconds, unless its thread lost its cpu, perhaps to this one. */
    for (long pause = FIRST_PAUSE, waited = 0;; waited += pause) {
        struct bank *bank = try_collect(meter, activity);
        if (bank || waited > PATIENCE)
            return bank;
        pause_for(pause);
        pause = pause < LONGEST_PAUSE ? 2 * pause : pause;
    }
}
