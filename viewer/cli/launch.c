#include "cli/launch.h"

#include "base/array.h"
#include "collect/collector.h"
#include "diagnose/hang.h"
#include "profile/transcript.h"
#include "report/page.h"

#include <ctype.h>
#include <signal.h>
#include <string.h>
#include <unistd.h>

enum { TICKS_PER_CHECK = 4, MAX_STALLS_SAID = 3 };

/* Follows the recording of a running job, in its supervisor. */
struct hang_monitor {
    const struct launch *launch;
    bool silent;
    struct recording *recording;
    struct wire_batch moment;
    unsigned ticks, stalls;
    enum finding_kind kind; /* of the last hang, and when it was found */
    int64_t found;
};

static void take_ports(struct job_options *job)
{
    char *end = optarg;
    unsigned long first = isdigit((unsigned char)*end) ? strtoul(end, &end, 10) : 0, last = first;
    if ((*end == '-' || *end == ':') && isdigit((unsigned char)end[1]))
        last = strtoul(end + 1, &end, 10);
    if (*end || first < 1 || first > last || last > UINT16_MAX)
        command_misuse("--ports takes a port or a range such as 50000-50100, not '%s'", optarg);
    job->first_port = (uint16_t)first;
    job->last_port = (uint16_t)last;
}

bool launch_option(int key, struct launch *launch)
{
    static const char *const actions[] = {"report", "abort", NULL};
    struct job_options *job = &launch->job;
    if (key == 'o' && !*optarg)
        command_misuse("-o takes the path of a file, not an empty word");
    else if (key == 'o')
        job->path = optarg;
    else if (key == LAUNCH_TRACE)
        job->trace = true;
    else if (key == LAUNCH_ON_DEADLOCK)
        launch->abort_on_deadlock = command_choice(actions) == 1;
    else if (key == LAUNCH_LOCAL)
        job->local = true;
    else if (key == LAUNCH_INTERFACE)
        job->interface = optarg;
    else if (key == LAUNCH_PORTS)
        take_ports(job);
    else
        return false;
    if (job->local && (job->interface || job->first_port))
        command_misuse("--local opens no TCP port, so it excludes --interface and --ports");
    return true;
}

static void start_monitor(void *context, const char *path, const char *taken)
{
    struct hang_monitor *monitor = context;
    if (taken)
        command_say("%s exists; recording to %s", taken, path);
    if (!monitor->silent || monitor->launch->abort_on_deadlock)
        monitor->recording = recording_open(path, &(struct error){0});
}

static void say_hang(const struct finding *hang)
{
    command_say("%s: %s", finding_title(hang->kind), hang->text);
    for (size_t i = 0; i < arrlenu(hang->evidence); i++)
        command_say("  %s", hang->evidence[i]);
    if (hang->remedy)
        command_say("%s", hang->remedy);
}

static bool check_for_hang(void *context)
{
    struct hang_monitor *monitor = context;
    if (!monitor->recording || ++monitor->ticks % TICKS_PER_CHECK ||
        !recording_follow(monitor->recording))
        return true;
    int64_t now = recording_end(monitor->recording);
    recording_moment(monitor->recording, now, &monitor->moment);
    struct finding hang;
    if (!hang_find(recording_catalog(monitor->recording), &monitor->moment, &hang))
        return true;

    bool deadlock = hang.kind == FINDING_DEADLOCK;
    /* A hang's start moves as clocks are aligned, but stays well before it was found. */
    bool fresh = hang.kind != monitor->kind || hang.target.from >= monitor->found;
    bool abort = deadlock && monitor->launch->abort_on_deadlock;
    if (fresh) {
        monitor->kind = hang.kind;
        monitor->found = now;
    }
    /* A stall may be a long serial phase, which comes again and again. */
    if (fresh && !monitor->silent && (deadlock || monitor->stalls++ < MAX_STALLS_SAID)) {
        say_hang(&hang);
        if (abort)
            command_say("ending the job, as --on-deadlock=abort asks");
    }
    finding_free(&hang);
    return !abort;
}

struct job_options launch_defaults(void)
{
    return (struct job_options){.libraries = command_installed("lib/mpitop"),
                                .collector = collector_run};
}

static struct job_options options_of(struct hang_monitor *monitor)
{
    struct job_options options = monitor->launch->job, defaults = launch_defaults();
    options.libraries = defaults.libraries;
    options.collector = defaults.collector;
    options.observer = (struct job_observer){start_monitor, check_for_hang, monitor};
    return options;
}

static void say_why_empty(const struct launch *launch, const struct job_result *result,
                          const struct catalog *catalog)
{
    command_say("no MPI rank reported, so %s holds no samples", result->path);
    bool explained = false;
    for (size_t i = 0; i < arrlenu(catalog->notes); i++) {
        const struct wire_note *note = &catalog->notes[i];
        explained |= note->kind == WIRE_NOTE_UNWATCHED;
        command_say("%s", note->text);
    }
    if (explained)
        return;
    if (result->status != 0)
        command_say("the job ended with status %d, perhaps before any rank called MPI_Init",
                    result->status);
    command_say("check that the command starts an MPI program, that the program links MPI "
                "dynamically, and that nothing resets LD_PRELOAD or the environment on its way");
    if (launch->job.local)
        command_say("ranks on other hosts cannot report under --local");
    else
        command_say("ranks on other hosts need mpitop at the same path, and must reach this host "
                    "by TCP: see --interface and --ports");
}

/* Returns whether any rank reported. */
static bool summarise(const struct launch *launch, const struct job_result *result,
                      struct recording *recording)
{
    const struct catalog *catalog = recording_catalog(recording);
    bool reported = arrlenu(catalog->processes) > 0;
    struct error error;
    if (result->trouble.text[0])
        command_say("%s", result->trouble.text);
    else if (!reported)
        say_why_empty(launch, result, catalog);
    if (reported && !launch->quiet && !page_summary(stderr, recording, &error))
        command_error(&error);
    return reported;
}

static void ignore(int signal)
{
    (void)signal;
}

/* A closed stderr must not replace the job's status. Unlike SIG_IGN, a handler is not inherited. */
static void survive_closed_pipes(void)
{
    struct sigaction action;
    if (sigaction(SIGPIPE, NULL, &action) == 0 && action.sa_handler == SIG_DFL)
        sigaction(SIGPIPE, &(struct sigaction){.sa_handler = ignore}, NULL);
}

static struct recording *open_result(const struct job_result *result)
{
    struct error error;
    struct recording *recording = recording_open(result->path, &error);
    if (!recording)
        command_error(result->trouble.text[0] ? &result->trouble : &error);
    return recording;
}

bool launch_run(const struct launch *launch, struct job_result *result)
{
    survive_closed_pipes();
    struct hang_monitor monitor = {.launch = launch, .silent = launch->quiet};
    struct job_options options = options_of(&monitor);
    struct error error;
    bool ran = job_run(&options, result, &error);
    wire_batch_free(&monitor.moment);
    recording_close(monitor.recording);
    if (!ran) {
        command_error(&error);
        return false;
    }

    struct recording *recording = open_result(result);
    bool reported = recording && summarise(launch, result, recording);
    recording_close(recording);
    return reported;
}

struct job *launch_detach(const struct launch *launch, struct job_result *result)
{
    struct hang_monitor monitor = {.launch = launch, .silent = true};
    struct job_options options = options_of(&monitor);
    if (options.output == JOB_OUTPUT_KEPT)
        options.output = JOB_OUTPUT_RECORDED;
    struct error error;
    struct job *job = job_detach(&options, result, &error);
    if (!job)
        command_error(&error);
    return job;
}

/* A file or pipe gets every byte; a terminal gets none that could control it. */
static void print_piece(FILE *stream, struct transcript_filter *filter, const void *bytes,
                        size_t size)
{
    char *copy = memcpy(array_resize(NULL, size), bytes, size);
    fwrite(copy, 1, isatty(fileno(stream)) ? transcript_strip(filter, copy, size) : size, stream);
    fflush(stream);
    free(copy);
}

static void print_output(struct recording *recording)
{
    struct transcript_filter filters[2] = {0};
    struct recording_output output;
    for (size_t i = 0, count = recording_output_count(recording); i < count; i++) {
        if (!recording_output(recording, i, &output))
            continue;
        bool errors = output.stream == STDERR_FILENO;
        print_piece(errors ? stderr : stdout, &filters[errors], output.bytes, output.size);
    }
}

static void print_spill(const char *path)
{
    FILE *spill = fopen(path, "re");
    char bytes[BUFSIZ];
    struct transcript_filter filter = {0};
    for (size_t size; spill && (size = fread(bytes, 1, sizeof bytes, spill));)
        print_piece(stdout, &filter, bytes, size);
    if (spill)
        fclose(spill);
    command_say("output that the recording could not take is in %s", path);
}

int launch_leave(const struct launch *launch, struct job *job)
{
    survive_closed_pipes();
    struct job_result result;
    bool ended =
        job_ended(job, false, &result) || (result.stopped && job_ended(job, true, &result));
    job_release(job);

    struct recording *recording = open_result(&result);
    if (recording)
        print_output(recording);
    if (result.spill[0])
        print_spill(result.spill);
    if (!ended)
        command_say("the job goes on, and is still recorded; to watch it: mpitop attach %s",
                    result.path);
    else if (recording)
        summarise(launch, &result, recording);
    recording_close(recording);
    return ended ? result.status : STATUS_OK;
}
