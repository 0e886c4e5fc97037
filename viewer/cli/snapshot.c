/* mpitop snapshot: prints one screen. */
#include "base/utf8.h"
#include "cli/watch.h"
#include "ui/term/print.h"

#include <locale.h>

enum { OPTION_AT = COMMAND_LONG_ONLY, OPTION_SIZE, OPTION_FORMAT, OPTION_COLOURS, OPTION_KEYS };
enum { FORMAT_TEXT, FORMAT_ANSI, FORMAT_SVG };

struct request {
    struct watch watch;
    int64_t at;
    int width, height;
    int format;
    enum depth depth;
    const char *keys;
};

static void take_size(struct request *request)
{
    char *end;
    long width = strtol(optarg, &end, 10),
         height = *end == 'x' || *end == 'X' ? strtol(end + 1, &end, 10) : 0;
    if (*end || width < 1 || height < 1 || width > CANVAS_MAX_SIDE || height > CANVAS_MAX_SIDE)
        command_misuse("--size takes COLUMNSxROWS such as 120x40, each at most %d, not '%s'",
                       CANVAS_MAX_SIDE, optarg);
    request->width = (int)width;
    request->height = (int)height;
}

static void read_options(struct request *request, int argc, char **argv)
{
    static const char *const formats[] = {"text", "ansi", "svg", NULL};
    static const char *const depths[] = {"none", "8", "16", "256", "true", NULL};
    for (int key; (key = command_option(argc, argv)) != -1;) {
        if (key == OPTION_AT)
            request->at = watch_time();
        else if (key == OPTION_SIZE)
            take_size(request);
        else if (key == OPTION_FORMAT)
            request->format = command_choice(formats);
        else if (key == OPTION_COLOURS)
            request->depth = command_choice(depths);
        else if (key == OPTION_KEYS)
            request->keys = optarg;
        else
            watch_option(key, &request->watch);
    }
    if (argc - optind != 1)
        command_misuse("give one recording or statistics file");
}

/* Draws before each key, as a user would see it, and after the last. */
static void press_keys(const struct request *request, struct view *view)
{
    struct press *presses = keymap_parse(request->keys ? request->keys : "");
    for (size_t i = 0; i <= arrlenu(presses); i++) {
        view_draw(view, request->width, request->height);
        if (view_diagnosis_due(view)) {
            view_diagnose(view, NULL);
            view_draw(view, request->width, request->height);
        }
        if (i < arrlenu(presses))
            view_press(view, presses[i]);
    }
    arrfree(presses);
}

static void print_screen(const struct request *request, struct view *view)
{
    static void (*const printers[])(FILE *, const struct canvas *) = {print_text, print_ansi,
                                                                      print_svg};
    view->canvas.depth = request->format == FORMAT_TEXT ? DEPTH_NONE : request->depth;
    view->canvas.ascii = !utf8_locale();
    if (request->format == FORMAT_SVG && view->canvas.ascii) { /* a picture has no locale */
        setlocale(LC_CTYPE, "C.UTF-8");
        view->canvas.ascii = false;
    }
    view->forgetful = true;
    view_start_at(view, request->at, request->at != INT64_MAX);
    press_keys(request, view);
    printers[request->format](stdout, &view->canvas);
}

static int run(int argc, char **argv)
{
    const char *refused = getenv("NO_COLOR");
    struct request request = {.at = INT64_MAX,
                              .width = 120,
                              .height = 40,
                              .depth = refused && refused[0] ? DEPTH_NONE : DEPTH_TRUE};
    read_options(&request, argc, argv);
    struct view view;
    if (!watch_begin(&request.watch, &view))
        return STATUS_FAILED;
    if (view.surface.notice.text[0])
        command_say("%s", view.surface.notice.text);
    view.surface.notice.text[0] = '\0';
    bool opened = watch_open(&request.watch, &view, argv[optind]);
    if (opened)
        print_screen(&request, &view);
    view_free(&view);
    return opened ? STATUS_OK : STATUS_FAILED;
}

const struct command command_snapshot = {
    .name = "snapshot",
    .arguments = "[OPTION]... FILE",
    .summary = "print one screen as text, ANSI or SVG",
    .details = "FILE is a recording, also of a job that still runs, or a statistics file. KEYS are "
               "separated by spaces. Each is characters to type, or one of Enter, Esc, Tab, Space, "
               "Up, Down, Left, Right, PgUp, PgDn, Home, End and Click:COLUMN,ROW.",
    .options =
        (const struct command_option[]){
            WATCH_OPTIONS,
            {"at", OPTION_AT, "TIME", "show that moment, not the end"},
            {"size", OPTION_SIZE, "WxH", "columns and rows; 120x40 by default"},
            {"format", OPTION_FORMAT, "FORMAT", "text (the default), ansi or svg"},
            {"colours", OPTION_COLOURS, "DEPTH", "for ansi and svg: none, 8, 16, 256 or true"},
            {"keys", OPTION_KEYS, "KEYS", "press these first"},
            {0},
        },
    .examples = "mpitop snapshot solver.mpitop --view calls --size 80x24\n"
                "mpitop snapshot solver.mpitop --at 90 --theme light --format svg > solver.svg\n"
                "mpitop snapshot solver.mpitop --view timeline --keys '+ + Down'\n",
    .run = run,
};
