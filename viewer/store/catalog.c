#include "store/catalog.h"

#include "base/array.h"

/* These bound the memory that a few records can claim: by their worlds' sizes, by sparse ids. */
enum { MAX_RANKS = 4 * CATALOG_MAX_ID, MAX_GAPS = 1 << 17 };

struct catalog_string {
    char *key;
    char value;
};

static const struct catalog_process no_process = {
    .record = {.rank = -1, .size = -1, .host = "", .program = "", .library = "", .clock = ""}};
static const struct catalog_thread no_thread = {.record = {.name = "", .affinity = ""}};
static const struct wire_type no_type = {.name = ""};
static const struct wire_site no_site = {.module = "", .build_id = "", .function = "", .file = ""};
static const struct wire_region no_region = {.name = ""};
static const struct wire_comm no_comm = {.name = "", .members = "", .remote = ""};
static const struct wire_note no_note = {.kind = WIRE_NOTE_TROUBLE, .process = -1, .text = ""};

/* Equal strings share one copy, so they also compare equal as pointers. */
static const char *keep_text(void *context, const char *text)
{
    struct catalog *catalog = context;
    if (!catalog->strings)
        sh_new_arena(catalog->strings);
    ptrdiff_t index = shputi(catalog->strings, text, 0);
    return catalog->strings[index].key;
}

/* Grows an array with copies of `blank` until it has `index`; `id` names the member for it. */
#define REACH(array, index, blank, id)                                                             \
    while (arrlenu(array) <= (index)) {                                                            \
        arrput(array, blank);                                                                      \
        arrlast(array).id = (uint32_t)arrlenu(array) - 1;                                          \
    }

/* Whether an array of `count` records may grow to hold an id. */
static bool reachable(struct catalog *catalog, size_t count, uint32_t id)
{
    size_t gaps = catalog->gaps + (id > count ? id - count : 0);
    if (id >= CATALOG_MAX_ID || gaps > MAX_GAPS)
        return false;
    catalog->gaps = gaps;
    return true;
}

static bool add_process(struct catalog *catalog, const struct wire_process *process)
{
    if (process->rank >= CATALOG_MAX_ID || process->size > CATALOG_MAX_ID ||
        process->step >= MAX_GAPS || process->ending > WIRE_ENDING_VANISHED ||
        !reachable(catalog, arrlenu(catalog->processes), process->id))
        return false;
    REACH(catalog->processes, process->id, no_process, record.id);
    catalog->processes[process->id].record = *process;
    return true;
}

static bool add_thread(struct catalog *catalog, const struct wire_thread *thread)
{
    if (thread->id > UINT16_MAX || thread->role > WIRE_ROLE_MAIN ||
        !reachable(catalog, arrlenu(catalog->processes), thread->process))
        return false;
    REACH(catalog->processes, thread->process, no_process, record.id);
    struct catalog_process *process = &catalog->processes[thread->process];
    if (!reachable(catalog, arrlenu(process->threads), thread->id))
        return false;
    struct catalog_thread blank = no_thread;
    blank.record.process = thread->process;
    REACH(process->threads, thread->id, blank, record.id);
    process->threads[thread->id].record = *thread;
    return true;
}

/* Puts a record into its array, and returns from the function whether it could. */
#define RETURN_PLACED(array, record, blank)                                                        \
    if (!reachable(catalog, arrlenu(array), (record).id))                                          \
        return false;                                                                              \
    REACH(array, (record).id, blank, id);                                                          \
    (array)[(record).id] = (record);                                                               \
    return true

bool catalog_add(struct catalog *catalog, const struct wire_record *given)
{
    struct wire_record record = *given;
    wire_record_map_text(&record, keep_text, catalog);
    switch (record.kind) {
    case WIRE_JOB:
        catalog->job = record.job;
        return true;
    case WIRE_PROCESS:
        return add_process(catalog, &record.process);
    case WIRE_THREAD:
        return add_thread(catalog, &record.thread);
    case WIRE_TYPE:
        RETURN_PLACED(catalog->types, record.type, no_type);
    case WIRE_SITE:
        RETURN_PLACED(catalog->sites, record.site, no_site);
    case WIRE_REGION:
        if (record.region.parent >= record.region.id)
            return false;
        RETURN_PLACED(catalog->regions, record.region, no_region);
    case WIRE_COMM:
        RETURN_PLACED(catalog->comms, record.comm, no_comm);
    default:
        RETURN_PLACED(catalog->notes, record.note, no_note);
    }
}

static void forget_derived(struct catalog *catalog)
{
    for (size_t i = 0; i < arrlenu(catalog->nodes); i++)
        arrfree(catalog->nodes[i].processes);
    for (size_t i = 0; i < arrlenu(catalog->steps); i++)
        arrfree(catalog->steps[i].processes);
    arrfree(catalog->nodes);
    arrfree(catalog->steps);
}

int catalog_compare_processes(const void *a, const void *b, void *catalog)
{
    const struct wire_process *x = &catalog_process(catalog, *(const uint32_t *)a)->record;
    const struct wire_process *y = &catalog_process(catalog, *(const uint32_t *)b)->record;
    if (x->step != y->step)
        return COMPARE(x->step, y->step);
    return x->rank != y->rank ? COMPARE((uint32_t)x->rank, (uint32_t)y->rank)
                              : COMPARE(x->id, y->id);
}

static void derive_nodes(struct catalog *catalog)
{
    size_t count = arrlenu(catalog->processes);
    uint32_t *order = array_zeroed(count, sizeof *order);
    for (uint32_t id = 0; id < count; id++)
        order[id] = id;
    qsort_r(order, count, sizeof *order, catalog_compare_processes, catalog);

    struct {
        const char *key;
        uint32_t value;
    } *by_host = NULL;
    for (size_t i = 0; i < count; i++) {
        struct catalog_process *process = &catalog->processes[order[i]];
        const char *host = process->record.host;
        if (hmgeti(by_host, host) < 0) {
            hmput(by_host, host, (uint32_t)arrlenu(catalog->nodes));
            arrput(catalog->nodes, (struct catalog_node){.host = host});
        }
        process->node = hmget(by_host, host);
        arrput(catalog->nodes[process->node].processes, order[i]);
    }
    hmfree(by_host);
    free(order);
}

static void number_threads(struct catalog *catalog, const struct catalog_node *node)
{
    uint32_t next = (uint32_t)arrlenu(node->processes);
    for (uint32_t i = 0; i < arrlenu(node->processes); i++) {
        struct catalog_thread *threads = catalog->processes[node->processes[i]].threads;
        for (size_t id = 0; id < arrlenu(threads); id++)
            threads[id].number = id == 0 ? i : next++;
    }
}

static void derive_steps(struct catalog *catalog)
{
    int64_t ranks = 0;
    for (size_t i = 0; i < arrlenu(catalog->processes); i++) {
        const struct wire_process *process = &catalog->processes[i].record;
        while (arrlenu(catalog->steps) <= process->step)
            arrput(catalog->steps, (struct catalog_step){0});
        struct catalog_step *step = &catalog->steps[process->step];
        int32_t size = MAX(process->size, process->rank + 1);
        for (; step->size < size && ranks < MAX_RANKS; step->size++, ranks++)
            arrput(step->processes, -1);
        if (process->rank >= 0 && process->rank < step->size)
            step->processes[process->rank] = (int32_t)i;
    }
}

void catalog_derive(struct catalog *catalog)
{
    struct wire_record job = {.kind = WIRE_JOB, .job = catalog->job};
    catalog_add(catalog, &job); /* so that its strings are not NULL before its record comes */

    forget_derived(catalog);
    derive_nodes(catalog);
    for (size_t i = 0; i < arrlenu(catalog->nodes); i++)
        number_threads(catalog, &catalog->nodes[i]);
    derive_steps(catalog);

    catalog->origin = 0;
    for (size_t i = 0; i < arrlenu(catalog->processes); i++) {
        int64_t entry = catalog->processes[i].record.init_entry;
        if (entry > 0 && (catalog->origin == 0 || entry < catalog->origin))
            catalog->origin = entry;
    }
}

void catalog_free(struct catalog *catalog)
{
    forget_derived(catalog);
    for (size_t i = 0; i < arrlenu(catalog->processes); i++)
        arrfree(catalog->processes[i].threads);
    arrfree(catalog->processes);
    arrfree(catalog->types);
    arrfree(catalog->sites);
    arrfree(catalog->regions);
    arrfree(catalog->comms);
    arrfree(catalog->notes);
    shfree(catalog->strings);
    *catalog = (struct catalog){0};
}

#define ENCODE(bytes, record_kind, member, value)                                                  \
    wire_record_encode(bytes, &(struct wire_record){.kind = (record_kind), .member = (value)})

#define ENCODE_ALL(bytes, record_kind, member, array, first)                                       \
    for (size_t i = (first); i < arrlenu(array); i++)                                              \
    ENCODE(bytes, record_kind, member, (array)[i])

void catalog_encode(uint8_t **bytes, const struct catalog *catalog)
{
    ENCODE(bytes, WIRE_JOB, job, catalog->job);
    for (size_t i = 0; i < arrlenu(catalog->processes); i++) {
        const struct catalog_process *process = &catalog->processes[i];
        ENCODE(bytes, WIRE_PROCESS, process, process->record);
        for (size_t id = 0; id < arrlenu(process->threads); id++)
            ENCODE(bytes, WIRE_THREAD, thread, process->threads[id].record);
    }
    ENCODE_ALL(bytes, WIRE_TYPE, type, catalog->types, WIRE_FIRST_ID);
    ENCODE_ALL(bytes, WIRE_SITE, site, catalog->sites, WIRE_FIRST_ID);
    ENCODE_ALL(bytes, WIRE_REGION, region, catalog->regions, WIRE_FIRST_ID);
    ENCODE_ALL(bytes, WIRE_COMM, comm, catalog->comms, WIRE_FIRST_ID);
    ENCODE_ALL(bytes, WIRE_NOTE, note, catalog->notes, 0);
}

#define FIND(array, id, blank) ((id) < arrlenu(array) ? &(array)[id] : &(blank))

const struct catalog_process *catalog_process(const struct catalog *catalog, uint32_t id)
{
    return FIND(catalog->processes, id, no_process);
}

const struct catalog_thread *catalog_thread(const struct catalog *catalog, uint32_t process,
                                            uint32_t id)
{
    const struct catalog_thread *threads = catalog_process(catalog, process)->threads;
    return FIND(threads, id, no_thread);
}

const struct wire_site *catalog_site(const struct catalog *catalog, uint32_t id)
{
    return FIND(catalog->sites, id, no_site);
}

const struct wire_region *catalog_region(const struct catalog *catalog, uint32_t id)
{
    return FIND(catalog->regions, id, no_region);
}

/* A parent's id is smaller than its child's. */
uint32_t catalog_common_region(const struct catalog *catalog, uint32_t a, uint32_t b)
{
    while (a != b)
        *(a > b ? &a : &b) = catalog_region(catalog, MAX(a, b))->parent;
    return a;
}

const struct wire_comm *catalog_comm(const struct catalog *catalog, uint32_t id)
{
    return FIND(catalog->comms, id, no_comm);
}

const char *catalog_type_name(const struct catalog *catalog, uint32_t id)
{
    if (id < WIRE_FIRST_ID)
        return id == WIRE_TYPE_RUNNING ? "Running" : "User_Marker_Interval";
    return FIND(catalog->types, id, no_type)->name;
}

int32_t catalog_peer(const struct catalog *catalog, uint32_t process, int32_t rank)
{
    uint32_t step = catalog_process(catalog, process)->record.step;
    if (step >= arrlenu(catalog->steps) || rank < 0 || rank >= catalog->steps[step].size)
        return -1;
    return catalog->steps[step].processes[rank];
}

/* Reads the number after `mark`, if that is next. */
static long number_after(const char **text, char mark, long otherwise)
{
    if (**text != mark)
        return otherwise;
    char *end;
    long number = strtol(*text + 1, &end, 10);
    *text = end;
    return number;
}

int32_t *catalog_members(const char *list)
{
    int32_t *members = NULL;
    while (*list >= '0' && *list <= '9') {
        char *end;
        long first = strtol(list, &end, 10);
        list = end;
        long last = number_after(&list, '-', first), stride = number_after(&list, ':', 1);
        if (first >= CATALOG_MAX_ID || last < 0 || last >= CATALOG_MAX_ID || stride == 0 ||
            stride > CATALOG_MAX_ID || stride < -CATALOG_MAX_ID)
            break;
        stride = last < first ? -labs(stride) : labs(stride);
        for (long i = 0; i <= (last - first) / stride && arrlen(members) < CATALOG_MAX_ID; i++)
            arrput(members, (int32_t)(first + i * stride));
        list += *list == ',';
    }
    return members;
}

int64_t catalog_ranks(const struct catalog *catalog)
{
    int64_t ranks = 0;
    for (size_t i = 0; i < arrlenu(catalog->steps); i++)
        ranks += catalog->steps[i].size;
    return MAX(ranks, arrlen(catalog->processes));
}

int64_t catalog_lost_samples(const struct catalog *catalog)
{
    int64_t lost = 0;
    for (size_t i = 0; i < arrlenu(catalog->processes); i++)
        lost += MIN(MAX(catalog->processes[i].record.lost, 0), UINT32_MAX);
    return lost;
}

bool catalog_complete(const struct catalog *catalog)
{
    int64_t finalized = 0;
    for (size_t i = 0; i < arrlenu(catalog->processes); i++)
        finalized += catalog->processes[i].record.ending == WIRE_ENDING_FINALIZED;
    return catalog->job.flags & WIRE_JOB_CLOSED && finalized > 0 &&
           finalized == catalog_ranks(catalog);
}
