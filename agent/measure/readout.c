/*
 * Spans are placed by their ends, so those that touch still touch in nanoseconds. The time that is
 * in no span is shared out among the cells by running totals, so the cells of a thread add up to
 * the sample's length exactly, and no cell is shorter than its spans.
 */
#include "measure/readout.h"

#include "base/array.h"
#include "measure/names.h"
#include "measure/request.h"

enum {
    WORK_BETWEEN_POLLS = 100000, /* nanoseconds on the cpu, from which polling is not waiting */
    STUCK = 10 * MILLISECOND,
    OTHER_REQUESTS = 64,
    FINISHED_COLLECTIVES = 16,
};

/* A cell of the batch, while its time is being settled. */
struct share {
    uint32_t cell;
    int64_t ticks; /* that are in no span */
};

struct conversion {
    const struct readout *readout;
    struct wire_batch *batch;
    uint8_t **records;
    const struct wire_sample *sample;
    uint16_t thread;
    double scale;         /* nanoseconds a tick */
    struct share *shares; /* by the index of their totals; the last may be for the open span */
    uint64_t present;     /* ticks for which a thread had the meter */
    int64_t spanned;      /* nanoseconds */
    int64_t polls, outside;
};

enum { NO_CELL = UINT32_MAX >> 1 };

static uint64_t clamp(const struct readout *readout, uint64_t ticks)
{
    return ticks < readout->from ? readout->from : ticks > readout->to ? readout->to : ticks;
}

static int64_t nanoseconds(const struct conversion *c, uint64_t ticks)
{
    return (int64_t)((double)ticks * c->scale);
}

/* `ticks` are within the sample. */
static int64_t time_at(const struct conversion *c, uint64_t ticks)
{
    int64_t time = c->sample->begin + nanoseconds(c, ticks - c->readout->from);
    return ticks == c->readout->to || time > c->sample->end ? c->sample->end : time;
}

static int64_t time_before(const struct conversion *c, uint64_t ticks)
{
    return ticks < c->readout->from ? (int64_t)clock_nanoseconds(c->readout->from - ticks) : 0;
}

static struct wire_cell *add_cell(struct conversion *c, struct key key, uint64_t ticks)
{
    struct wire_cell cell = {.key = names_key(c->records, key, c->thread)};
    arrput(c->shares, ((struct share){(uint32_t)arrlen(c->batch->cells), (int64_t)ticks}));
    arrput(c->batch->cells, cell);
    c->present += ticks;
    c->outside += key_in_mpi(key) ? 0 : nanoseconds(c, ticks);
    return &arrlast(c->batch->cells);
}

static void add_lengths(struct conversion *c, struct key key, const uint64_t *counts)
{
    key_set(&key, KEY_AWAITS, WIRE_AWAITS_NOTHING);
    struct wire_cell cell = {.key = names_key(c->records, key, 0)};
    for (; cell.key.length < TOTALS_LENGTHS; cell.key.length++)
        if ((cell.value[WIRE_COUNT] = (int64_t)counts[cell.key.length]))
            arrput(c->batch->lengths, cell);
}

static void add_totals(struct conversion *c, const struct cell *cell)
{
    int64_t *value = add_cell(c, cell->key, cell->time)->value;
    value[WIRE_COUNT] = (int64_t)cell->count;
    value[WIRE_SENT] = cell->sent;
    value[WIRE_RECEIVED] = cell->received;
    value[WIRE_MESSAGES] = cell->messages;
    if (cell->shortest <= cell->longest) {
        /* Zero would mean that no call returned. */
        value[WIRE_SHORTEST] = (int64_t)clock_nanoseconds(cell->shortest) ?: 1;
        value[WIRE_LONGEST] = (int64_t)clock_nanoseconds(cell->longest) ?: 1;
    }
    if (key_get(cell->key, KEY_AWAITS) == WIRE_AWAITS_POLL)
        c->polls += value[WIRE_COUNT];
}

static void add_cells(struct conversion *c, const struct totals *totals)
{
    arrput(c->shares, (struct share){.cell = NO_CELL});
    for (const struct cell *cell = totals->cells + 1; cell < totals->cells + totals->count;
         cell++) {
        if (key_get(cell->key, KEY_AWAITS) == TOTALS_HOLDER) {
            add_lengths(c, cell->key, totals->lengths[cell->row]);
            arrput(c->shares, (struct share){.cell = NO_CELL});
        } else {
            add_totals(c, cell);
        }
    }
}

/* Its legs are those from `first_leg` on. */
static void add_span(struct conversion *c, struct share *share, const struct entry *entry,
                     size_t first_leg)
{
    uint64_t since = clamp(c->readout, entry->since), until = clamp(c->readout, entry->until);
    int64_t begin = time_at(c, since), duration = time_at(c, until) - begin;
    *arraddnptr(c->batch->spans, 1) = (struct wire_span){
        .begin = begin,
        .duration = duration,
        .earlier = time_before(c, entry->since),
        .sent = entry->sent,
        .received = entry->received,
        .cell = share->cell,
        .legs = {(uint32_t)first_leg, (uint32_t)(arrlenu(c->batch->legs) - first_leg)},
        .flags = entry->counted ? WIRE_SPAN_COUNTED : 0};
    c->batch->cells[share->cell].value[WIRE_TIME] += duration;
    share->ticks -= (int64_t)(until - since);
    c->spanned += duration;
}

/* A thread without MPI calls owes only its time on the cpu, unless it is in a region. */
static bool is_idle_worker(const struct conversion *c, const struct share *share)
{
    return c->readout->task->role == WIRE_ROLE_WORKER &&
           c->batch->cells[share->cell].key.type == WIRE_TYPE_RUNNING;
}

static void add_spans(struct conversion *c, const struct journal *journal)
{
    for (uint32_t i = 0, leg = 0; i < journal->count; leg += journal->entries[i++].legs) {
        const struct entry *entry = &journal->entries[i];
        struct share *share = &c->shares[entry->cell];
        if (share->cell == NO_CELL || is_idle_worker(c, share))
            continue;
        size_t first_leg = arrlenu(c->batch->legs);
        for (uint32_t k = 0; k < entry->legs; k++)
            *arraddnptr(c->batch->legs, 1) = names_leg(c->records, &journal->legs[leg + k]);
        add_span(c, share, entry, first_leg);
    }
}

static void add_leg(struct wire_leg **legs, uint8_t **records, struct leg leg, uint8_t flags)
{
    leg.flags = flags;
    struct wire_leg named = names_leg(records, &leg);
    arrput(*legs, named);
}

static bool read_open(struct slot slot, struct request *request)
{
    return request_read(slot, request) && request->flags & REQUEST_ACTIVE;
}

/*
 * Appends the legs that a thread's call awaits. For a call on requests it also completes `key`,
 * since the thread looks them up only once the call has returned.
 */
static void pending_awaited(struct wire_leg **legs, uint8_t **records,
                            const struct activity *activity, struct key *key)
{
    for (uint32_t i = 0; i < activity->leg_count; i++)
        add_leg(legs, records, activity->legs[i], activity->legs[i].flags | WIRE_LEG_AWAITED);

    struct request_sum sum = {0};
    for (uint32_t i = 0; i < MIN(activity->request_count, METER_REQUESTS); i++) {
        struct request request;
        uint64_t handle = activity->requests[i];
        if (handle == TABLE_FREE || !read_open(table_find(&request_table, handle), &request))
            continue;
        request_sum_add(&sum, &request.leg, request.kind);
        if (request.leg.comm != WIRE_NONE)
            add_leg(legs, records, request.leg, WIRE_LEG_AWAITED);
    }
    request_sum_apply(&sum, key, key_get(*key, KEY_AWAITS) != WIRE_AWAITS_POLL);
}

static bool awaits(const struct activity *activity, uint64_t handle)
{
    for (uint32_t i = 0; activity && i < MIN(activity->request_count, METER_REQUESTS); i++)
        if (activity->requests[i] == handle)
            return true;
    return false;
}

/* Appends up to `most` of the process's other open requests. Returns whether there are more. */
static bool pending_others(struct wire_leg **legs, uint8_t **records,
                           const struct activity *awaiting, uint32_t most)
{
    uint64_t position = 0;
    for (struct slot slot; (slot = table_next(&request_table, &position)).key;) {
        struct request request;
        if (awaits(awaiting, PEEK(*slot.key)) || !read_open(slot, &request) ||
            request.leg.comm == WIRE_NONE)
            continue;
        if (most-- == 0)
            return true;
        add_leg(legs, records, request.leg, WIRE_LEG_POSTED);
    }
    return false;
}

/* The communicator whose last collective ended latest before `*before`, which becomes that time. */
static uint32_t latest_comm(uint64_t *before)
{
    uint32_t latest = WIRE_NONE;
    uint64_t latest_at = 0;
    for (uint32_t id = WIRE_FIRST_ID, count = comm_count(); id < count; id++) {
        const struct comm_label *label = comm_label(id);
        uint64_t at = label ? LOAD(label->finished_at) : 0;
        if (at < *before && at > latest_at) {
            latest = id;
            latest_at = at;
        }
    }
    *before = latest_at;
    return latest;
}

/* Appends the last finished collective of the communicators that were used last. */
static void pending_finished(struct wire_leg **legs, uint8_t **records)
{
    uint64_t before = UINT64_MAX;
    uint32_t id;
    for (int i = 0; i < FINISHED_COLLECTIVES && (id = latest_comm(&before)) != WIRE_NONE; i++) {
        uint64_t finished = LOAD(comm_label(id)->finished);
        struct leg leg = {.sequence = (uint32_t)finished,
                          .peer = WIRE_PEER_NONE,
                          .tag = (int32_t)(finished >> 32),
                          .comm = (uint16_t)id,
                          .role = WIRE_LEG_COLLECTIVE};
        add_leg(legs, records, leg, WIRE_LEG_COMPLETED);
    }
}

static struct key burst_key(const struct readout *readout)
{
    const struct activity *now = &readout->activity;
    return key_outside(key_get(now->call, KEY_SITE), WIRE_NONE, now->region, readout->task->cpu);
}

static void add_open_span(struct conversion *c)
{
    const struct activity *now = &c->readout->activity;
    struct key key = now->frame ? now->call : burst_key(c->readout);
    size_t first_leg = arrlenu(c->batch->legs);
    if (now->frame)
        pending_awaited(&c->batch->legs, c->records, now, &key);
    add_cell(c, key, c->readout->to - clamp(c->readout, now->since));
    if (!is_idle_worker(c, &arrlast(c->shares)))
        add_span(c, &arrlast(c->shares),
                 &(struct entry){.since = now->since, .until = c->readout->to}, first_leg);
}

/* The ticks that are in no span, if the cell is, or is not, a worker's outside regions. */
static int64_t claim_of(const struct conversion *c, const struct share *share, bool idle)
{
    bool claims = share->cell != NO_CELL && share->ticks > 0 && is_idle_worker(c, share) == idle;
    return claims ? share->ticks : 0;
}

static int64_t all_claims(const struct conversion *c, bool idle)
{
    int64_t total = 0;
    for (size_t i = 0; i < arrlenu(c->shares); i++)
        total += claim_of(c, &c->shares[i], idle);
    return total;
}

/* Shares `time` among the cells by their claims. Returns what it gave. */
static int64_t share_out(struct conversion *c, int64_t time, bool idle)
{
    int64_t total = all_claims(c, idle), so_far = 0, given = 0;
    for (size_t i = 0; total > 0 && time > 0 && i < arrlenu(c->shares); i++) {
        so_far += claim_of(c, &c->shares[i], idle);
        int64_t due = (int64_t)((__int128)time * so_far / total);
        if (due > given)
            c->batch->cells[c->shares[i].cell].value[WIRE_TIME] += due - given;
        given = due;
    }
    return given;
}

static void settle_time(struct conversion *c)
{
    const struct readout *readout = c->readout;
    int64_t length = c->sample->end - c->sample->begin;
    int64_t present =
        c->present >= readout->to - readout->from ? length : nanoseconds(c, c->present);
    int64_t idle = nanoseconds(c, (uint64_t)all_claims(c, true));
    int64_t busy = c->spanned + share_out(c, present - idle - c->spanned, false);
    int64_t on_cpu = readout->task->unreported - busy;
    share_out(c, on_cpu < present - busy ? on_cpu : present - busy, true);
}

/* The start of the thread's present run of failed polls, or 0. */
static uint64_t polling_since(const struct conversion *c)
{
    const struct readout *readout = c->readout;
    const struct activity *now = &readout->activity;
    int64_t work = c->outside < readout->task->unreported ? c->outside : readout->task->unreported;
    if (work > WORK_BETWEEN_POLLS * (c->polls + 1) ||
        (!now->frame && time_before(c, now->since) > SECOND))
        readout->meter->worked = readout->to;
    if (!now->polling || key_get(now->call, KEY_AWAITS) != WIRE_AWAITS_POLL ||
        readout->meter->worked == readout->to)
        return 0;
    return now->polling > readout->meter->worked ? now->polling : readout->meter->worked;
}

static struct wire_state open_state(const struct task *task, struct wire_batch *batch)
{
    memcpy(wire_batch_gauges(batch, &arrlast(batch->samples), (uint16_t)task->id), task->gauges,
           sizeof task->gauges);
    return (struct wire_state){.pending.first = (uint32_t)arrlen(batch->pending)};
}

static void add_state(struct conversion *c)
{
    const struct activity *now = &c->readout->activity;
    struct wire_leg **pending = &c->batch->pending;
    struct wire_state state = open_state(c->readout->task, c->batch);
    uint64_t polling = polling_since(c), since = polling ? polling : now->since;
    state.since = time_at(c, clamp(c->readout, since)) - time_before(c, since);
    bool in_mpi = now->frame || polling;
    struct key key = in_mpi ? now->call : burst_key(c->readout);
    if (in_mpi)
        pending_awaited(pending, c->records, now, &key);
    state.key = names_key(c->records, key, c->thread);

    /* The other requests matter only for a thread that stands still. */
    int64_t lasted = c->sample->end - state.since;
    if (c->readout->task->role != WIRE_ROLE_WORKER &&
        pending_others(pending, c->records, in_mpi ? now : NULL,
                       lasted < STUCK ? 0 : OTHER_REQUESTS))
        state.flags |= WIRE_STATE_MORE;
    if (in_mpi && lasted > SECOND)
        pending_finished(pending, c->records);
    if (in_mpi && now->any)
        state.flags |= WIRE_STATE_ANY;
    if (in_mpi && table_concurrent && task_has_company())
        state.flags |= WIRE_STATE_COMPANY;
    state.pending.count = (uint32_t)arrlen(*pending) - state.pending.first;
    arrput(c->batch->states, state);
}

void readout_add(const struct readout *readout, struct wire_batch *batch, uint8_t **records)
{
    struct wire_sample *sample = &arrlast(batch->samples);
    struct conversion c = {
        .readout = readout, .batch = batch, .records = records, .sample = sample};
    c.thread = (uint16_t)readout->task->id;
    c.scale = (double)(sample->end - sample->begin) / (double)(readout->to - readout->from ?: 1);
    totals_flush(&readout->bank->totals);
    add_cells(&c, &readout->bank->totals);
    add_spans(&c, &readout->bank->journal);
    if (readout->activity.since)
        add_open_span(&c);
    settle_time(&c);
    if (readout->activity.since)
        add_state(&c);
    readout->task->unreported = 0;
    arrfree(c.shares);
}

void readout_add_worker(struct task *task, struct wire_batch *batch)
{
    const struct wire_sample *sample = &arrlast(batch->samples);
    struct wire_cell cell = {.key = WIRE_EMPTY_KEY};
    cell.key.thread = (uint16_t)task->id;
    cell.key.cpu = task->cpu;
    int64_t length = sample->end - sample->begin;
    cell.value[WIRE_TIME] = task->unreported < length ? task->unreported : length;
    task->unreported -= cell.value[WIRE_TIME];
    if (cell.value[WIRE_TIME] > 0)
        arrput(batch->cells, cell);

    struct wire_state state = open_state(task, batch);
    state.key = cell.key;
    state.since = sample->begin;
    arrput(batch->states, state);
}
