/* mpitop LAUNCH...: runs a job, records it and shows it live. */
#include "cli/watch.h"

#include "ui/loop.h"

#include <string.h>
#include <strings.h>

bool watch_option(int key, struct watch *watch)
{
    /* The screens, in their order. */
    static const char *const names[] = {"overview", "timeline", "nodes", "calls", "matrix",
                                        "findings", "output",   "help",  NULL};
    if (key == WATCH_VIEW)
        watch->screen = names[command_choice(names)];
    else if (key == WATCH_THEME)
        watch->theme = optarg;
    return key == WATCH_VIEW || key == WATCH_THEME;
}

int64_t watch_time(void)
{
    return strcmp(optarg, "end") == 0 ? INT64_MAX : command_time();
}

bool watch_begin(const struct watch *watch, struct view *view)
{
    struct error error;
    view_init(view);
    view->themes = command_installed("share/mpitop/themes");
    if (!settings_load(&view->settings, &error))
        surface_say(&view->surface, ROLE_BAD, "%s", error.text);
    if (theme_load(watch->theme ? watch->theme : view->settings.theme, view->themes, &view->theme,
                   &error))
        return true;
    if (!watch->theme) {
        surface_say(&view->surface, ROLE_BAD, "cannot use the theme that settings.ini names: %s",
                    error.text);
        return true;
    }
    command_error(&error);
    view_free(view);
    return false;
}

bool watch_open(const struct watch *watch, struct view *view, const char *path)
{
    struct error error;
    if (!view_open(view, path, &error)) {
        command_error(&error);
        return false;
    }
    for (int id = 0; watch->screen && id < SCREEN_VIEWS; id++)
        if (strcasecmp(view_screens[id]->name, watch->screen) == 0)
            view_switch(view, id);
    return true;
}

static int status_after_screen(void)
{
    return terminal_signal() ? 128 + terminal_signal() : STATUS_OK;
}

int watch_show(struct view *view)
{
    struct error error;
    if (!loop_run(view, &error))
        return command_error(&error);
    if (view->scene.outcome == OUTCOME_STOP) {
        if (!job_stop_recorded(view->scene.path, &view->scene.catalog->job, &error))
            return command_error(&error);
        command_say("asked the job to stop");
    }
    return status_after_screen();
}

/* Whatever goes wrong with the screen, the job has been started, and is seen to its end. */
static void show_job(const struct watch *watch, struct view *view, struct job *job,
                     const char *path)
{
    struct job_result result;
    struct error error;
    view->scene.launched = true;
    bool shown = watch_open(watch, view, path);
    if (shown) {
        playback_follow(&view->scene.playback);
        shown = loop_run(view, &error) || (command_error(&error), false);
    }
    if (view->scene.outcome == OUTCOME_STOP)
        job_stop(job);
    else if (!shown || (view->scene.catalog->job.flags & WIRE_JOB_CLOSED))
        job_ended(job, true, &result);
}

int watch_job(const struct watch *watch, const struct launch *launch, struct job_result *result)
{
    if (!terminal_present()) {
        if (!launch_run(launch, result))
            result->path[0] = '\0';
        return result->status;
    }
    struct view view;
    result->path[0] = '\0';
    if (!watch_begin(watch, &view))
        return STATUS_FAILED;
    struct job *job = launch_detach(launch, result);
    if (job && launch->job.path && strcmp(basename(launch->job.path), basename(result->path)) != 0)
        surface_say(&view.surface, ROLE_WARNING, "%s exists; recording to %s", launch->job.path,
                    result->path);
    if (job)
        show_job(watch, &view, job, result->path);
    else
        result->path[0] = '\0';
    view_free(&view);
    int status = job ? launch_leave(launch, job) : result->status;
    return status ? status : status_after_screen();
}

static int run(int argc, char **argv)
{
    struct launch launch = {0};
    struct watch watch = {0};
    for (int key; (key = command_option(argc, argv)) != -1;)
        if (!watch_option(key, &watch))
            launch_option(key, &launch);
    if (optind == argc)
        command_misuse("give the command that starts the job, such as: mpitop mpiexec -n 4 ./app");
    launch.job.argv = argv + optind;
    return watch_job(&watch, &launch, &(struct job_result){0});
}

const struct command command_watch = {
    .name = "watch",
    .arguments = "[OPTION]... [--] LAUNCH...",
    .summary = "run a job, record it and show it live; the word may be left out",
    .details =
        "LAUNCH is any command that starts MPI programs: mpiexec, srun or a script. Its output "
        "has a screen of its own, and is printed when you quit; mpitop then exits with the "
        "job's status. The job outlives the screen if you leave it running or lose your "
        "terminal. It cannot read from the terminal.\n\n"
        "Without a terminal, this is the same as record. Press ? for the keys.",
    .options = (const struct command_option[]){LAUNCH_OPTIONS, WATCH_OPTIONS, {0}},
    .examples = "mpitop mpiexec -n 4 ./solver\n"
                "# keep every call, to zoom in on single messages\n"
                "mpitop --trace --view timeline -o solver.mpitop mpiexec -n 4 ./solver\n",
    .launches = true,
    .run = run,
};
