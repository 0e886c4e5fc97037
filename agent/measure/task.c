#include "measure/task.h"

#include "base/array.h"
#include "base/host.h"
#include "measure/process.h"
#include "measure/text.h"

#include <sched.h>
#include <stdio.h>
#include <string.h>
#include <time.h>

enum {
    LEAST_WORK = 10 * MILLISECOND,
    EXAMINED_AT_ONCE = 8, /* it takes three files and 30 microseconds a thread */
    STAT_CPU_FIELD = 39,
    MOST_CPUS = 8192,
};

static struct task *tasks;
static int id_count = 1; /* 0 is for the thread that started MPI */
static uint64_t round_number;

/* The kernel's clock for the cpu time of one thread, as pthread_getcpuclockid makes it. */
static int64_t read_cpu_time(int32_t tid)
{
    struct timespec time;
    if (clock_gettime((clockid_t)(~(uint32_t)tid << 3 | 6), &time) != 0)
        return -1;
    return time.tv_sec * SECOND + time.tv_nsec;
}

static bool read_file(const struct task *task, const char *name, char *text, size_t size)
{
    char path[64];
    snprintf(path, sizeof path, "/proc/self/task/%d/%s", task->tid, name);
    return host_read(path, text, size) > 0;
}

static void read_stat(struct task *task)
{
    char text[1024];
    read_file(task, "stat", text, sizeof text);
    const char *open = strchr(text, '('), *at = strrchr(text, ')');
    if (!open || !at)
        return;
    snprintf(task->name, sizeof task->name, "%.*s", (int)(at - open - 1), open + 1);
    for (int field = 2; at && field < STAT_CPU_FIELD; field++)
        at = strchr(at + 1, ' ');
    if (at)
        task->cpu = (uint16_t)strtol(at, NULL, 10);
}

/* The number after the next colon behind `label`, or -1. */
static int64_t field_in(const char *text, const char *label)
{
    const char *at = strstr(text, label);
    at = at ? strchr(at, ':') : NULL;
    return at ? strtoll(at + 1, NULL, 10) : -1;
}

static void read_switches(struct task *task)
{
    char text[4096];
    if (read_file(task, "sched", text, sizeof text)) {
        task->gauges[WIRE_MIGRATIONS] = field_in(text, "se.nr_migrations");
        task->gauges[WIRE_PREEMPTIONS] = field_in(text, "nr_involuntary_switches");
    } else if (read_file(task, "status", text, sizeof text)) {
        task->gauges[WIRE_PREEMPTIONS] = field_in(text, "nonvoluntary_ctxt_switches");
    }
}

/* The caller frees the result with arrfree. */
static char *read_affinity(int32_t tid)
{
    cpu_set_t set[MOST_CPUS / CPU_SETSIZE];
    if (sched_getaffinity(tid, sizeof set, set) != 0)
        return NULL;
    int32_t *cpus = NULL;
    for (int32_t cpu = 0, count = CPU_COUNT_S(sizeof set, set); arrlen(cpus) < count; cpu++)
        if (CPU_ISSET_S(cpu, sizeof set, set))
            arrput(cpus, cpu);
    char *text = text_ranges(cpus, arrlenu(cpus), false);
    arrfree(cpus);
    return text;
}

static bool is_ours(const struct task *task)
{
    return !task->metered && task->tid != process.pid &&
           (strcmp(task->name, "mpitop") == 0 || strncmp(task->name, "ZMQbg/", 6) == 0);
}

static struct task *find(int32_t tid)
{
    for (struct task *task = tasks; task < tasks + arrlen(tasks); task++)
        if (task->tid == tid)
            return task;
    return NULL;
}

static bool is_vacant(const struct task *task)
{
    return !task->alive && !task->metered;
}

static struct task *add(int32_t tid)
{
    struct task *task = tasks;
    while (task < tasks + arrlen(tasks) && !(is_vacant(task) && task->id < 0))
        task++;
    if (task == tasks + arrlen(tasks))
        task = arraddnptr(tasks, 1);
    *task = (struct task){.tid = tid,
                          .id = -1,
                          .cpu = WIRE_CPU_UNKNOWN,
                          .gauges = WIRE_NO_GAUGES,
                          .examined_cpu_time = WIRE_UNKNOWN};
    return task;
}

static void take_id(struct task *task)
{
    if (task->role == WIRE_ROLE_MAIN) {
        task->id = 0;
        return;
    }
    for (struct task *old = tasks; old < tasks + arrlen(tasks); old++) {
        if (is_vacant(old) && old->id > 0 && old->role == task->role) {
            task->id = old->id;
            old->id = -1;
            return;
        }
    }
    task->id = id_count < UINT16_MAX ? id_count++ : id_count;
}

static void note_if_new(int32_t tid, void *context)
{
    (void)context;
    struct task *task = find(tid);
    if (task && task->alive)
        return;
    if (task)
        task->tid = 0; /* the kernel has used the number again */
    task = add(tid);
    task->alive = true;
    task->gauges[WIRE_CPU_TIME] = read_cpu_time(tid);
    /* What a thread did before the start is not part of the run. */
    task->unreported =
        round_number > 1 && task->gauges[WIRE_CPU_TIME] > 0 ? task->gauges[WIRE_CPU_TIME] : 0;
    read_stat(task);
}

void task_refresh(void)
{
    round_number++;
    for (struct task *task = tasks; task < tasks + arrlen(tasks); task++) {
        int64_t cpu_time = task->alive ? read_cpu_time(task->tid) : -1;
        task->alive = cpu_time >= 0 && cpu_time >= task->gauges[WIRE_CPU_TIME];
        task->metered = false;
        if (task->alive) {
            task->unreported += cpu_time - task->gauges[WIRE_CPU_TIME];
            task->gauges[WIRE_CPU_TIME] = cpu_time;
        }
    }
    process_list_threads(note_if_new, NULL);
}

struct task *task_list(void)
{
    return tasks;
}

int task_of_meter(int32_t tid, int last, bool has_called)
{
    struct task *task = find(tid);
    if (!task && last >= 0 && is_vacant(&tasks[last]) && tasks[last].id > 0)
        task = &tasks[last];
    if (!task)
        task = add(tid);
    task->metered = true;
    if (tid == process.main_tid)
        task->role = WIRE_ROLE_MAIN;
    else if (has_called)
        task->role = WIRE_ROLE_MPI;
    if (task->id < 0)
        take_id(task);
    return (int)(task - tasks);
}

static void examine(struct task *task, uint8_t **records)
{
    task->examined = round_number;
    task->examined_cpu_time = task->gauges[WIRE_CPU_TIME];
    char *affinity = NULL;
    if (task->alive) {
        read_stat(task);
        read_switches(task);
        affinity = read_affinity(task->tid);
    }
    struct wire_thread thread = {.id = (uint32_t)task->id,
                                 .role = task->role,
                                 .tid = task->tid,
                                 .name = task->name,
                                 .affinity = affinity};
    size_t start = arrlenu(*records);
    wire_record_encode(records, &(struct wire_record){.kind = WIRE_THREAD, .thread = thread});
    uint64_t hash = stbds_hash_bytes(*records + start, arrlenu(*records) - start, 0) | 1;
    if (hash == task->reported)
        arrsetlen(*records, start);
    task->reported = hash;
    arrfree(affinity);
}

/* Of the threads that have run since they were examined, the one for which that is longest ago. */
static struct task *most_overdue(void)
{
    struct task *overdue = NULL;
    for (struct task *task = tasks; task < tasks + arrlen(tasks); task++)
        if (task->alive && task->id >= 0 &&
            task->gauges[WIRE_CPU_TIME] != task->examined_cpu_time &&
            (!overdue || task->examined < overdue->examined))
            overdue = task;
    return overdue;
}

void task_report(uint8_t **records)
{
    for (struct task *task = tasks; task < tasks + arrlen(tasks); task++) {
        if (task->id < 0 && task->alive && task->unreported >= LEAST_WORK) {
            read_stat(task); /* a thread names itself some time after it appears */
            if (is_ours(task))
                task->unreported = 0;
            else
                take_id(task);
        }
        if (task->id == 0 || (task->id > 0 && !task->reported))
            examine(task, records);
    }
    struct task *task;
    for (int i = 0; i < EXAMINED_AT_ONCE && (task = most_overdue()); i++)
        examine(task, records);
}

bool task_has_company(void)
{
    for (const struct task *task = tasks; task < tasks + arrlen(tasks); task++)
        if (task->alive && task->role == WIRE_ROLE_WORKER && !is_ours(task) &&
            !process_is_library_thread(task->tid))
            return true;
    return false;
}
