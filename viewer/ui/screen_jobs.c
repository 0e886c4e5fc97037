/* The user's running and recent jobs, to pick one from. */
#include "ui/jobs.h"

#include "launch/registry.h"
#include "ui/list.h"

#include <math.h>
#include <stdio.h>
#include <string.h>
#include <time.h>

void jobs_free(struct jobs *jobs)
{
    if (!jobs)
        return;
    registry_free(jobs->entries);
    arrfree(jobs->rows);
    free(jobs);
}

static struct job_row describe(const struct registry_entry *entry)
{
    const struct wire_job *job = &entry->job;
    struct job_row row = {entry, .started = (double)job->started, .elapsed = NAN,
                          .state = "cut short"};
    struct error error;
    struct recording *recording =
        job->flags & WIRE_JOB_CLOSED ? NULL : recording_open(entry->path, &error);
    if (recording) {
        row.running = recording_live(recording);
        row.elapsed = (double)recording_end(recording);
        recording_close(recording);
    }
    if (row.running)
        snprintf(row.state, sizeof row.state, "running");
    else if (job->flags & WIRE_JOB_CLOSED) {
        row.elapsed = (double)job->ended;
        snprintf(row.state, sizeof row.state,
                 job->signal   ? "stopped"
                 : job->status ? "exit %d"
                               : "ended",
                 job->status);
    }
    return row;
}

struct jobs *jobs_list(void)
{
    struct jobs *jobs = array_zeroed(1, sizeof *jobs);
    jobs->entries = registry_list();
    for (size_t i = 0, running = 0; i < arrlenu(jobs->entries); i++) {
        struct job_row row = describe(&jobs->entries[i]);
        size_t place = row.running ? running++ : i;
        arrins(jobs->rows, place, row);
    }
    return jobs;
}

struct short_text jobs_date(double nanoseconds)
{
    struct short_text words = {"-"};
    time_t seconds = (time_t)(nanoseconds / SECOND);
    struct tm local;
    if (localtime_r(&seconds, &local))
        strftime(words.text, sizeof words.text, "%Y-%m-%d %H:%M", &local);
    return words;
}

#define TEXT_OF(name, value)                                                                       \
    static const char *name(struct view *view, const void *item, char *text)                       \
    {                                                                                              \
        (void)view, (void)text;                                                                    \
        const struct job_row *row = item;                                                          \
        return value;                                                                              \
    }

TEXT_OF(state_text, row->state)
TEXT_OF(id_text, row->entry->job.scheduler_id[0] ? row->entry->job.scheduler_id : "-")
TEXT_OF(host_text, row->entry->job.host)
TEXT_OF(command_text, row->entry->job.command)

static void draw_state(struct view *view, struct pen pen, const void *item)
{
    const struct job_row *row = item;
    bool fine = strcmp(row->state, "ended") == 0;
    enum role role = row->running ? ROLE_GOOD : fine ? ROLE_DIM : ROLE_BAD;
    pen_text(&pen, role, row->running ? "● " : "  ");
    widget_searchable(view, &pen, role, row->state);
}

static const struct list_column columns[] = {
    {"  STATE", 11, .text = state_text, .draw = draw_state},
    {"JOB", 8, .optional = 1, .text = id_text},
    {"STARTED", 16, .optional = 2, .offset = offsetof(struct job_row, started), .words = jobs_date},
    {"ELAPSED", 7, .optional = 3, .offset = offsetof(struct job_row, elapsed), .words = human_time},
    {"HOST", 10, 1, .optional = 4, .text = host_text},
    {"COMMAND", 20, 6, .text = command_text},
    {0},
};

static void draw(struct view *view, struct rect area)
{
    if (!view->jobs || view->clock - view->jobs->read >= JOBS_REFRESH) {
        jobs_free(view->jobs);
        view->jobs = jobs_list();
        view->jobs->read = view->clock;
    }
    struct panel panel = panel_draw(view, area, true);
    const struct job_row *rows = view->jobs->rows;
    panel_title(&panel, "Your jobs");
    const struct job_row *row = list_draw(
        &panel, panel.inside, spot_cursor(&view->spot),
        &(struct list){columns, rows, arrlenu(rows), sizeof *rows, -1,
                       .empty = "No jobs yet. Try: mpitop demo, or mpitop mpiexec -n 4 ./app"});
    snprintf(view->picked, sizeof view->picked, "%s", row ? row->entry->path : "");
    panel_hints(&panel, (struct hint[]){{ACTION_OPEN, "watch"},
                                        {ACTION_SEARCH, "search"},
                                        {ACTION_FILTER, "filter"},
                                        {0}});
    if (row)
        panel_footnote(&panel, "%s", row->entry->path);
}

static bool act(struct view *view, enum action action, int64_t argument)
{
    (void)argument;
    if (action == ACTION_OPEN && view->picked[0])
        view->outcome = OUTCOME_PICK;
    return action == ACTION_OPEN;
}

const struct screen screen_jobs = {
    "Jobs",
    "The jobs that you started under mpitop, on any host that shares your home: those that still "
    "run, then the newest. JOB is the scheduler's id, such as Slurm's.",
    .draw = draw,
    .act = act,
};
