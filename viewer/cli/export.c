/* mpitop export: hands a run to other tools. */
#include "base/array.h"
#include "base/path.h"
#include "base/staging.h"
#include "base/text.h"
#include "cli/command.h"
#include "export/html.h"
#include "export/otf2/archive.h"
#include "export/perfetto.h"
#include "profile/run.h"

#include <errno.h>
#include <signal.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum format { FORMAT_PERFETTO, FORMAT_OTF2, FORMAT_HTML, FORMAT_UNKNOWN };
static const char *const format_names[] = {"perfetto", "otf2", "html", NULL};

struct request {
    struct recording *recording;
    enum format format;
    const char *out;
    struct progress progress;
    bool on_terminal;
    int percent; /* last shown, or -1 */
};

static volatile sig_atomic_t interruption;

static void interrupt(int number)
{
    interruption = number;
}

/* So that what was written so far can be removed first. */
static void catch_interruptions(void)
{
    static const int numbers[] = {SIGINT, SIGTERM, SIGHUP};
    for (size_t i = 0; i < COUNT_OF(numbers); i++)
        if (signal(numbers[i], interrupt) == SIG_IGN)
            signal(numbers[i], SIG_IGN);
    signal(SIGXFSZ, SIG_IGN);
}

static bool show_progress(void *context, double fraction)
{
    struct request *request = context;
    int percent = (int)(fraction * 100);
    if (request->on_terminal && percent > request->percent) {
        fprintf(stderr, "\rmpitop: exporting, %d%%", percent);
        request->percent = percent;
    }
    return !interruption;
}

static bool ends_with(const char *text, const char *suffix)
{
    size_t length = strlen(text), tail = strlen(suffix);
    return length > tail && strcasecmp(text + length - tail, suffix) == 0;
}

static bool write_stream(FILE *out, struct request *request, struct error *error)
{
    if (request->format == FORMAT_PERFETTO)
        perfetto_write(out, ends_with(request->out, ".json") ? &perfetto_json : &perfetto_protobuf,
                       request->recording, &request->progress);
    else if (!html_write(out, request->recording, &request->progress, error))
        return false;
    return (fflush(out) == 0 && !ferror(out) && !interruption) ||
           error_set(error, "%s", strerror(errno));
}

static bool write_path(const char *path, struct request *request, struct error *error)
{
    FILE *out = fopen(path, "we");
    if (!out)
        return error_set(error, "%s", strerror(errno));
    bool written = write_stream(out, request, error);
    return fclose(out) == 0 ? written : written && error_set(error, "%s", strerror(errno));
}

static bool stage_file(const struct staging *staging, struct request *request, struct error *error)
{
    if (recording_recognise(request->out))
        return error_set(error, "it is a recording, and those are never overwritten");
    if (!write_path(staging->draft, request, error))
        return false;
    /* A file that is replaced keeps its permissions: it may have been private. */
    struct stat before;
    if (stat(request->out, &before) == 0)
        chmod(staging->draft, before.st_mode & ACCESSPERMS);
    return staging_publish(staging, staging->name, "", error);
}

#ifdef MPITOP_OTF2
static bool check_free(const char *folder, const char *name, const char *suffix,
                       struct error *error)
{
    char *path = path_join(folder, name, suffix);
    struct stat status;
    bool taken = lstat(path, &status) == 0;
    if (taken)
        error_write(error, "%s exists, and an archive replaces nothing; remove it first", path);
    free(path);
    return !taken;
}

/* OUT names the archive's anchor file, which goes last: the rest means nothing without it. */
static bool stage_anchored(const struct staging *staging, struct request *request,
                           struct error *error)
{
    static const char *const parts[] = {"", ".def", ".marker", ".otf2"};
    char *stem = array_text(staging->name);
    *strrchr(stem, '.') = '\0';
    bool going = true;
    for (size_t i = 0; going && i < COUNT_OF(parts); i++)
        going = check_free(staging->parent, stem, parts[i], error);
    going =
        going && otf2_write(staging->folder, stem, request->recording, &request->progress, error);
    for (size_t i = 0; going && i < COUNT_OF(parts); i++)
        going = staging_publish(staging, stem, parts[i], error);
    free(stem);
    return going;
}

static bool stage_archive(const struct staging *staging, struct request *request,
                          struct error *error)
{
    if (ends_with(staging->name, ".otf2"))
        return stage_anchored(staging, request, error);
    return check_free(staging->parent, staging->name, "", error) &&
           (mkdir(staging->draft, ACCESSPERMS) == 0 || error_set(error, "%s", strerror(errno))) &&
           otf2_write(staging->draft, "traces", request->recording, &request->progress, error) &&
           staging_publish(staging, staging->name, "", error);
}
#else
static bool stage_archive(const struct staging *staging, struct request *request,
                          struct error *error)
{
    (void)staging, (void)request;
    return error_set(error, "this mpitop was built without OTF2. Install OTF2 3 (on Debian, "
                            "libopen-trace-format2-dev) and build it again");
}
#endif

static bool write_output(struct request *request, struct error *error)
{
    if (!arrlen(recording_catalog(request->recording)->processes))
        return error_set(error, "%s holds no MPI rank", recording_path(request->recording));
    struct stat status;
    if (request->format != FORMAT_OTF2) {
        if (strcmp(request->out, "-") == 0)
            return write_stream(stdout, request, error);
        if (stat(request->out, &status) == 0 && !S_ISREG(status.st_mode))
            return write_path(request->out, request, error);
    }
    catch_interruptions();
    struct staging staging;
    if (!staging_open(&staging, request->out, error))
        return false;
    bool written = request->format == FORMAT_OTF2 ? stage_archive(&staging, request, error)
                                                  : stage_file(&staging, request, error);
    staging_close(&staging);
    return written;
}

static enum format format_of_name(const char *name)
{
    if (ends_with(name, ".pftrace") || ends_with(name, ".json"))
        return FORMAT_PERFETTO;
    if (ends_with(name, ".otf2"))
        return FORMAT_OTF2;
    if (ends_with(name, ".html"))
        return FORMAT_HTML;
    command_misuse("say which format: --format perfetto, otf2 or html");
}

static void read_options(struct request *request, int argc, char **argv)
{
    for (int key; (key = command_option(argc, argv)) != -1;) {
        if (key == 'f')
            request->format = (enum format)command_choice(format_names);
        else
            request->out = optarg;
    }
    if (argc - optind != 1)
        command_misuse("name one recording");
    if (!request->out || !*request->out)
        command_misuse("say where to write it, with -o OUT");
    if (request->format == FORMAT_UNKNOWN)
        request->format = format_of_name(request->out);
    if (strcmp(request->out, "-") == 0 && request->format == FORMAT_OTF2)
        command_misuse("an OTF2 archive is several files; give -o a name");
}

static int run(int argc, char **argv)
{
    struct request request = {.format = FORMAT_UNKNOWN, .percent = -1};
    read_options(&request, argc, argv);
    request.progress = (struct progress){show_progress, &request};
    request.on_terminal = isatty(STDERR_FILENO);
    struct error error;
    request.recording = recording_open(argv[optind], &error);
    if (!request.recording)
        return command_error(&error);

    bool written = write_output(&request, &error);
    if (request.percent >= 0)
        fputs("\r\033[K", stderr);
    if (written) {
        char **caveats = request.format == FORMAT_HTML ? run_caveats(request.recording)
                                                       : events_caveats(request.recording);
        command_say_all(caveats);
        text_free_all(caveats);
    }
    recording_close(request.recording);
    if (interruption) {
        signal(interruption, SIG_DFL);
        raise(interruption);
    }
    return written ? STATUS_OK : command_fail("cannot write %s: %s", request.out, error.text);
}

const struct command command_export = {
    .name = "export",
    .arguments = "FILE --format FORMAT -o OUT",
    .summary = "write a run for Perfetto, Vampir or a web browser",
    .details =
        "perfetto  For ui.perfetto.dev. An OUT that ends in .json gets the Trace Event format.\n"
        "otf2      For Vampir and ViTE. OUT is a new folder for traces.otf2, or ends in .otf2.\n"
        "html      The report with its charts, in one page that needs no network.\n"
        "\n"
        "Only a recording made with --trace has every call and message.",
    .options =
        (const struct command_option[]){
            {"format", 'f', "FORMAT", "perfetto, otf2 or html; else by the ending of OUT"},
            {"output", 'o', "OUT", "where to write; - is standard output"},
            {0},
        },
    .examples = "mpitop export solver.mpitop --format html -o solver.html\n"
                "mpitop export solver.mpitop --format perfetto -o solver.pftrace\n"
                "mpitop export solver.mpitop --format otf2 -o solver-otf2",
    .run = run,
};
