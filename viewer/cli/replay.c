/* mpitop replay: plays a recording, or shows a statistics file. */
#include "cli/watch.h"

enum { OPTION_AT = COMMAND_LONG_ONLY, OPTION_PAUSED };

static int run(int argc, char **argv)
{
    struct watch watch = {0};
    int64_t at = 0;
    bool paused = false;
    for (int key; (key = command_option(argc, argv)) != -1;) {
        if (key == OPTION_AT)
            at = watch_time();
        paused |= key == OPTION_PAUSED;
        watch_option(key, &watch);
    }
    if (argc - optind != 1)
        command_misuse("give one file to play");

    struct view view;
    if (!watch_begin(&watch, &view))
        return STATUS_FAILED;
    int status = STATUS_FAILED;
    if (watch_open(&watch, &view, argv[optind])) {
        view_start_at(&view, at, paused);
        if (terminal_present())
            status = watch_show(&view);
        else
            command_say("replay needs a terminal; snapshot prints a screen, and report the tables");
    }
    view_free(&view);
    return status;
}

const struct command command_replay = {
    .name = "replay",
    .arguments = "[OPTION]... FILE",
    .summary = "play a recording",
    .details =
        "It plays from the start. Space pauses, s and f change the speed, [ and ] seek, @ jumps "
        "to a time and $ to the end; ? shows all keys. FILE may also be a statistics file.",
    .options =
        (const struct command_option[]){
            {"at", OPTION_AT, "TIME", "start there: seconds, 1:30, or end"},
            {"paused", OPTION_PAUSED, NULL, "start paused"},
            WATCH_OPTIONS,
            {0},
        },
    .examples = "mpitop replay solver.mpitop\n"
                "mpitop replay solver.mpitop --at end --view findings\n",
    .run = run,
};
