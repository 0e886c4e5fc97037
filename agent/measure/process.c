#include "measure/process.h"

#include "base/array.h"
#include "measure/budget.h"

#include <dirent.h>
#include <limits.h>
#include <string.h>
#include <unistd.h>

struct tids {
    uint32_t count;
    int32_t tids[256];
};

struct process process = {.rank = -1, .size = -1};

static struct tids before_init, of_library;

void process_list_threads(void (*visit)(int32_t tid, void *context), void *context)
{
    DIR *folder = opendir("/proc/self/task");
    if (!folder)
        return;
    for (const struct dirent *entry; (entry = readdir(folder));)
        if (entry->d_name[0] != '.')
            visit((int32_t)strtol(entry->d_name, NULL, 10), context);
    closedir(folder);
}

static bool contains(const struct tids *set, int32_t tid)
{
    for (uint32_t i = 0; i < set->count; i++)
        if (set->tids[i] == tid)
            return true;
    return false;
}

static void add_if_new(int32_t tid, void *context)
{
    struct tids *set = context;
    if (set->count < COUNT_OF(set->tids) && !contains(&before_init, tid))
        set->tids[set->count++] = tid;
}

/* The number in the first of these variables that a launcher has set, or -1. */
static int32_t launcher_says(const char *const *variables)
{
    for (; *variables; variables++) {
        const char *text = getenv(*variables);
        char *end;
        long number = text ? strtol(text, &end, 10) : -1;
        if (number >= 0 && number <= INT32_MAX && end != text)
            return (int32_t)number;
    }
    return -1;
}

bool process_start(bool trace)
{
    static const char *const ranks[] = {"OMPI_COMM_WORLD_RANK", "PMI_RANK", "PMIX_RANK",
                                        "SLURM_PROCID", NULL};
    static const char *const sizes[] = {"OMPI_COMM_WORLD_SIZE", "PMI_SIZE", "SLURM_STEP_NUM_TASKS",
                                        NULL};
    process.tracing = trace;
    process.pid = getpid();
    process.rank = launcher_says(ranks);
    process.size = launcher_says(sizes);
    process_list_threads(add_if_new, &before_init);

    budget_start(trace);
    process.start = clock_start();
    struct meter *meter = meter_start(process.start.ticks, trace);
    process.main_tid = meter ? meter->now.tid : 0;
    return meter != NULL;
}

void process_started(int32_t rank, int32_t size)
{
    if (LOAD(process.init_return))
        return;
    process_list_threads(add_if_new, &of_library);
    process.rank = rank;
    process.size = size;
    process.init_return = host_now();
}

bool process_is_library_thread(int32_t tid)
{
    return !LOAD(process.init_return) || contains(&of_library, tid);
}

void process_end(enum wire_ending ending, int32_t code)
{
    process.code = code;
    process.end = ending == WIRE_ENDING_NONE ? 0 : host_now();
    process.ending = ending;
}

void process_report(uint8_t **records)
{
    static struct wire_process reported = {.pid = -1};
    struct wire_record record = {.kind = WIRE_PROCESS};
    struct wire_process *now = &record.process;
    /* Each is read before what was set before it. */
    now->ending = process.ending;
    now->end = now->ending == WIRE_ENDING_NONE ? 0 : process.end;
    now->code = process.code;
    now->finalize_entry = process.finalize_entry;
    now->init_return = process.init_return;
    now->size = process.size;
    now->rank = process.rank;
    now->init_entry = process.start.time;
    now->pid = process.pid;
    if (now->pid == reported.pid && now->ending == reported.ending && now->end == reported.end &&
        now->finalize_entry == reported.finalize_entry && now->init_return == reported.init_return)
        return;
    reported = *now;

    /* Read once: after a rebuild the link ends in " (deleted)". */
    static char program[PATH_MAX];
    if (!*program && readlink("/proc/self/exe", program, sizeof program - 1) < 0)
        *program = '\0';
    char host[HOST_NAME_MAX + 1] = "";
    gethostname(host, sizeof host - 1);
    now->host = host;
    now->program = program;
    now->cpus = (int32_t)sysconf(_SC_NPROCESSORS_ONLN);
    now->library = process.library;
    now->clock = clock_name();
    wire_record_encode(records, &record);
}

void process_read_gauges(int64_t gauges[WIRE_GAUGES])
{
    char text[128];
    host_read("/proc/self/statm", text, sizeof text);
    const char *pages = strchr(text, ' ');
    if (pages)
        gauges[WIRE_RESIDENT] = strtoll(pages, NULL, 10) * sysconf(_SC_PAGESIZE);
}
