/* mpitop attach, and mpitop alone: lists the user's jobs, and watches one. */
#include "base/human.h"
#include "base/utf8.h"
#include "cli/watch.h"
#include "launch/registry.h"

#include <stdio.h>
#include <string.h>
#include <unistd.h>

static void print_jobs(const struct registry_entry *rows)
{
    static const char layout[] = "%-10s %-10s %-16s %8s  %-*s  %s";
    char line[2 * JOB_PATH_SIZE];
    if (!rows) {
        puts("No jobs yet. Try: mpitop demo, or mpitop mpiexec -n 4 ./app");
        return;
    }
    int width = (int)strlen("RECORDING");
    for (size_t i = 0; i < arrlenu(rows); i++)
        width = MAX(width, (int)strlen(rows[i].path));
    printf(layout, "STATE", "JOB", "STARTED", "ELAPSED", width, "RECORDING", "COMMAND\n");
    for (size_t i = 0; i < arrlenu(rows); i++) {
        const struct wire_job *job = &rows[i].job;
        snprintf(line, sizeof line, layout, rows[i].state,
                 job->scheduler_id[0] ? job->scheduler_id : "-", human_date(rows[i].started).text,
                 human_time(rows[i].elapsed).text, width, rows[i].path, job->command);
        puts(utf8_clean(line));
    }
}

/* Running jobs come first, so a name that several have means the one that runs, or the newest. */
static const char *find_job(const struct registry_entry *rows, const char *name)
{
    for (size_t i = 0; i < arrlenu(rows); i++)
        if (strcmp(rows[i].job.scheduler_id, name) == 0 ||
            strcmp(basename(rows[i].path), name) == 0)
            return rows[i].path;
    return NULL;
}

static int follow(const struct watch *watch, struct view *view, const char *path)
{
    if (!watch_open(watch, view, path))
        return STATUS_FAILED;
    view_start_at(view, INT64_MAX, false);
    if (terminal_present())
        return watch_show(view);
    return command_fail("attach needs a terminal; 'mpitop snapshot %s' prints a screen", path);
}

static int attach(const struct watch *watch, struct view *view, const char *name)
{
    if (name && access(name, F_OK) == 0)
        return follow(watch, view, name);
    if (!name && terminal_present()) {
        int status = watch_show(view);
        return view->scene.outcome == OUTCOME_PICK ? follow(watch, view, view->scene.picked)
                                                   : status;
    }
    struct registry_entry *jobs = registry_list();
    const char *path = name && name[0] ? find_job(jobs, name) : NULL;
    int status = name ? STATUS_FAILED : STATUS_OK;
    if (path)
        status = follow(watch, view, path);
    else if (name)
        command_say("'%s' is neither a file nor one of your jobs; 'mpitop' lists them", name);
    else
        print_jobs(jobs);
    registry_free(jobs);
    return status;
}

static int run(int argc, char **argv)
{
    struct watch watch = {0};
    for (int key; (key = command_option(argc, argv)) != -1;)
        watch_option(key, &watch);
    if (argc - optind > 1)
        command_misuse("give one job or file, or none to list your jobs");
    struct view view;
    if (!watch_begin(&watch, &view))
        return STATUS_FAILED;
    int status = attach(&watch, &view, argv[optind]);
    view_free(&view);
    return status;
}

const struct command command_attach = {
    .name = "attach",
    .arguments = "[OPTION]... [JOB|FILE]",
    .summary = "list your running and recent jobs, or watch one",
    .details =
        "JOB is a scheduler's job id, such as Slurm's, or the name of a recording in the list. "
        "Any number of viewers can watch one job, from any host that sees its recording.",
    .options = (const struct command_option[]){WATCH_OPTIONS, {0}},
    .examples = "mpitop attach 81234\n"
                "mpitop attach solver.mpitop --view findings\n",
    .run = run,
};
