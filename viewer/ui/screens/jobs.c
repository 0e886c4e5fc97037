/* The user's running and recent jobs, to pick one from. */
#include "ui/screens/scene.h"

#include "launch/registry.h"
#include "ui/widgets/list.h"

#include <math.h>
#include <stdio.h>
#include <string.h>
#include <time.h>

/* What the screen keeps. */
struct jobs {
    struct registry_entry *entries;
    int64_t read; /* when */
};

static void release(void *jobs)
{
    registry_free(((struct jobs *)jobs)->entries);
}

#define TEXT_OF(name, value)                                                                       \
    static const char *name(struct profile *profile, const void *item, char *text)                 \
    {                                                                                              \
        (void)profile, (void)text;                                                                 \
        const struct registry_entry *row = item;                                                   \
        return value;                                                                              \
    }

TEXT_OF(state_text, row->state)
TEXT_OF(id_text, row->job.scheduler_id[0] ? row->job.scheduler_id : "-")
TEXT_OF(host_text, row->job.host)
TEXT_OF(command_text, row->job.command)

static void draw_state(struct profile *profile, struct pen pen, const void *item)
{
    (void)profile;
    const struct registry_entry *row = item;
    bool fine = strcmp(row->state, "ended") == 0;
    enum role role = row->running ? ROLE_GOOD : fine ? ROLE_DIM : ROLE_BAD;
    pen_text(&pen, role, row->running ? "● " : "  ");
    widget_searchable(&pen, role, row->state);
}

static const struct list_column columns[] = {
    {"  STATE", 11, .text = state_text, .draw = draw_state},
    {"JOB", 8, .optional = 1, .text = id_text},
    {"STARTED", 16, .optional = 2, LIST_NUMBER(registry_entry, started, human_date)},
    {"ELAPSED", 7, .optional = 3, LIST_NUMBER(registry_entry, elapsed, human_time)},
    {"HOST", 10, 1, .optional = 4, .text = host_text},
    {"COMMAND", 20, 6, .text = command_text},
    {0},
};

static void draw(struct scene *scene, struct rect area)
{
    struct jobs *jobs = scene_kept(scene, sizeof *jobs);
    if (!jobs->entries || scene->clock - jobs->read >= SCENE_REFRESH) {
        release(jobs);
        *jobs = (struct jobs){registry_list(), scene->clock};
    }
    struct panel panel = panel_draw(scene->surface, area, true);
    const struct registry_entry *rows = jobs->entries;
    panel_title(&panel, "Your jobs");
    const struct registry_entry *row = list_draw(
        &panel, panel.inside, spot_cursor(&scene->spot),
        &(struct list){scene->profile, columns, rows, arrlenu(rows), sizeof *rows, -1,
                       .empty = "No jobs yet. Try: mpitop demo, or mpitop mpiexec -n 4 ./app"});
    snprintf(scene->picked, sizeof scene->picked, "%s", row ? row->path : "");
    panel_hints(&panel, (struct hint[]){{ACTION_OPEN, "watch"},
                                        {ACTION_SEARCH, "search"},
                                        {ACTION_FILTER, "filter"},
                                        {0}});
    if (row)
        panel_footnote(&panel, "%s", row->path);
}

static bool act(struct scene *scene, enum action action, int64_t argument)
{
    (void)argument;
    if (action == ACTION_OPEN && scene->picked[0])
        scene->outcome = OUTCOME_PICK;
    return action == ACTION_OPEN;
}

const struct screen screen_jobs = {
    "Jobs",
    "The jobs that you started under mpitop, on any host that shares your home: those that still "
    "run, then the newest. JOB is the scheduler's id, such as Slurm's.",
    .draw = draw,
    .act = act,
    .release = release,
};
