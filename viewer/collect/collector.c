#include "collect/collector.h"

#include "base/array.h"
#include "base/host.h"
#include "collect/accept_guard.h"
#include "collect/destination.h"
#include "collect/inbox.h"
#include "collect/intake.h"
#include "launch/collector_link.h"
#include "launch/command_line.h"
#include "launch/registry.h"

#include <errno.h>
#include <signal.h>
#include <string.h>
#include <sys/prctl.h>
#include <time.h>
#include <unistd.h>

#define LONGEST_SLEEP (100 * MILLISECOND)
#define RECEIVE_BURST (20 * MILLISECOND)  /* before anything else gets a turn */
#define OUTPUT_REST   (10 * MILLISECOND)  /* lets single lines gather into pieces */
#define LINES_HOLD    SECOND              /* that a frame waits for its source lines */
#define LINES_AT_END  (5 * SECOND)        /* that the last one does */
#define STRAGGLERS    (200 * MILLISECOND) /* for ranks that have not ended when the job has */

enum { FULL_FRAME = 1 << 19 }; /* rows */

struct collector {
    int64_t origin;
    char path[JOB_PATH_SIZE];
    struct wire_job job;
    struct writer *writer;
    struct intake *intake;
    struct inbox inbox;
    bool failed; /* to write; agents are still answered, so that they do not wait at their end */

    int supervisor; /* -1 once it is gone */
    pid_t job_pid;
    int64_t ended;      /* when the job did, or 0 */
    int64_t frame_time; /* the grid point that ends the next frame */
    int64_t listening;  /* since when messages have been taken as they came */
    int64_t next_check;

    struct output_stream streams[OUTPUT_STREAMS];
    char contact[WIRE_CONTACT_TEXT];
    int64_t output_time; /* when to read again */
    struct collector_news news;
};

/* A scheduler's warning: SIGKILL may follow at any time, so frames are no longer held. */
static volatile sig_atomic_t warned;
static volatile sig_atomic_t stop_wanted;

static void take_signal(int signal)
{
    *(signal == SIGTERM ? &warned : &stop_wanted) = true;
}

static int64_t now_of(const struct collector *collector)
{
    return host_now() - collector->origin;
}

static void write_job(struct collector *collector)
{
    writer_record(collector->writer,
                  &(struct wire_record){.kind = WIRE_JOB, .job = collector->job});
}

/* Tells the supervisor, once, of the trouble in `news`, and leaves the job's output to it. */
static void fail(struct collector *collector, size_t unwritten)
{
    if (!collector->failed)
        send(collector->supervisor, &collector->news,
             offsetof(struct collector_news, output) + unwritten, MSG_NOSIGNAL);
    collector->failed = true;
    for (int i = 0; i < OUTPUT_STREAMS; i++)
        collector->streams[i].pipe = -1;
}

static void write_frame(struct collector *collector)
{
    if (!intake_write(collector->intake, &collector->news.trouble))
        fail(collector, 0);
}

static void write_everything(struct collector *collector)
{
    write_frame(collector);
    write_frame(collector); /* the one that a trace holds back */
}

/* Returns whether there may be more. */
static bool record_output(struct collector *collector)
{
    bool more = false;
    for (int i = 0; i < OUTPUT_STREAMS; i++) {
        struct collector_news *news = &collector->news;
        size_t size = output_read(&collector->streams[i], collector->contact, news->output);
        int64_t now = now_of(collector);
        if (size &&
            !writer_output(collector->writer, i + 1, now, news->output, size, &news->trouble))
            fail(collector, size);
        more |= size == OUTPUT_PIECE;
        if (size)
            collector->output_time = more ? 0 : now + OUTPUT_REST;
    }
    return more;
}

static void receive(struct collector *collector)
{
    inbox_admit(&collector->inbox);
    if (accept_guard_refused())
        intake_trouble(collector->intake,
                       "The collector ran out of descriptors and turned ranks away: it needs one "
                       "for each rank, so raise `ulimit -Hn`.",
                       now_of(collector));

    int64_t start = now_of(collector), now = start;
    struct wire_reader bytes;
    while (now - start < RECEIVE_BURST && inbox_receive(&collector->inbox, &bytes)) {
        now = now_of(collector);
        struct wire_ack ack;
        if (intake_message(collector->intake, bytes, now, &ack))
            inbox_answer(&collector->inbox, &ack);
        if (intake_status(collector->intake).rows >= FULL_FRAME)
            write_frame(collector);
    }
}

/* Writes the frame once all ranks have reached its end. Returns when to look again. */
static int64_t advance_frame(struct collector *collector)
{
    int64_t lines_awaited = intake_await_lines(collector->intake);
    int64_t now = now_of(collector), interval = intake_status(collector->intake).interval;
    int64_t latest = collector->frame_time + interval * 3 / 4;
    if (now < collector->frame_time)
        return collector->frame_time;
    if (now < latest && !intake_reported(collector->intake, collector->frame_time))
        return latest;
    if (!warned && lines_awaited && now < lines_awaited + LINES_HOLD &&
        now < collector->frame_time + LINES_HOLD)
        return lines_awaited + LINES_HOLD;

    if (interval > collector->job.interval) {
        collector->job.interval = interval;
        write_job(collector);
    }
    if (warned || writer_frame_due(collector->writer, now))
        write_frame(collector);
    return collector->frame_time = (now / interval + 1) * interval;
}

static void check_silences(struct collector *collector)
{
    int64_t now = now_of(collector);
    if (now < collector->next_check)
        return;
    /* Ranks are not to blame for the time in which the collector was stopped or busy. */
    if (now > collector->next_check + SECOND)
        collector->listening = now;
    collector->next_check = now + LONGEST_SLEEP;
    int64_t cut_off = now - intake_status(collector->intake).silence;
    if (collector->listening < cut_off)
        intake_give_up(collector->intake, cut_off);

    if (collector->supervisor < 0 && !collector->ended && host_parent(collector->job_pid) < 0) {
        intake_trouble(collector->intake, "mpitop was killed, so the job's exit status is unknown.",
                       now);
        collector->ended = now;
    }
}

static void take_order(struct collector *collector)
{
    struct collector_order order;
    ssize_t size = recv(collector->supervisor, &order, sizeof order, MSG_DONTWAIT);
    if (size == sizeof order) {
        collector->ended = collector->job.ended = now_of(collector);
        collector->job.status = order.status;
        collector->job.signal = order.signal;
        collector->job.flags |= order.stopped ? WIRE_JOB_STOPPED : 0;
    } else if (size >= 0 || (errno != EAGAIN && errno != EINTR)) {
        close(collector->supervisor);
        collector->supervisor = -1;
    }
}

static void serve_until(struct collector *collector, int64_t time)
{
    enum { SUPERVISOR = INBOX_POLL_ITEMS, LINES, STREAMS, ITEMS = STREAMS + OUTPUT_STREAMS };
    zmq_pollitem_t items[ITEMS];
    int64_t now = now_of(collector);
    bool resting = now < collector->output_time;
    inbox_poll_items(&collector->inbox, items);
    items[SUPERVISOR] = (zmq_pollitem_t){.fd = collector->supervisor, .events = ZMQ_POLLIN};
    items[LINES] =
        (zmq_pollitem_t){.fd = intake_status(collector->intake).lines, .events = ZMQ_POLLIN};
    for (int i = 0; i < OUTPUT_STREAMS; i++)
        items[STREAMS + i] =
            (zmq_pollitem_t){.fd = resting ? -1 : collector->streams[i].pipe, .events = ZMQ_POLLIN};

    int64_t longest = resting ? OUTPUT_REST : LONGEST_SLEEP;
    int64_t sleep = MIN(time - now, longest);
    zmq_poll(items, ITEMS, sleep > 0 ? (sleep + MILLISECOND - 1) / MILLISECOND : 0);

    receive(collector);
    if (!resting)
        record_output(collector);
    if (items[SUPERVISOR].revents)
        take_order(collector);
    check_silences(collector);
}

static void have_job_stopped(const struct collector *collector)
{
    stop_wanted = false;
    if (collector->supervisor < 0)
        kill(collector->job_pid, SIGTERM);
    else
        send(collector->supervisor, &(bool){true}, sizeof(bool), MSG_NOSIGNAL);
}

static void record_job(struct collector *collector)
{
    for (bool flushed = false; !collector->ended;) {
        serve_until(collector, advance_frame(collector));
        if (stop_wanted && !collector->ended)
            have_job_stopped(collector);
        if (warned && !flushed) {
            flushed = true;
            write_everything(collector);
        }
    }
    write_job(collector);

    int64_t ended = collector->ended;
    do
        serve_until(collector, intake_status(collector->intake).running ? ended + STRAGGLERS : 0);
    while (intake_status(collector->intake).running && now_of(collector) < ended + STRAGGLERS);
    while (intake_await_lines(collector->intake) && !warned &&
           now_of(collector) < ended + LINES_AT_END)
        serve_until(collector, ended + LINES_AT_END);
    while (record_output(collector) && now_of(collector) < ended + LINES_AT_END)
        continue;
    intake_give_up(collector->intake, INT64_MAX);
    write_everything(collector);
}

static struct wire_job describe_job(const struct job_options *options)
{
    static const char *const scheduler_ids[] = {"SLURM_JOB_ID", "PBS_JOBID", "LSB_JOBID",
                                                "FLUX_JOB_ID"};
    static char host[HOST_NAME_MAX + 1], directory[PATH_MAX];
    gethostname(host, sizeof host - 1);
    struct wire_job job = {
        .started = host_clock(CLOCK_REALTIME),
        .interval = writer_interval(1),
        .pid = getpid(),
        .flags = options->trace ? WIRE_JOB_TRACE : 0,
        .command = command_line_quoted(options->argv),
        .host = host,
        .directory = getcwd(directory, sizeof directory),
        .version = MPITOP_VERSION,
    };
    for (size_t i = 0; i < COUNT_OF(scheduler_ids) && !job.scheduler_id; i++)
        job.scheduler_id = getenv(scheduler_ids[i]);
    return job;
}

static bool prepare(struct collector *collector, const struct job_options *options,
                    struct collector_greeting *greeting)
{
    struct intake_setup setup = {
        .symbols = symbols_start(), .clock = host_clock_identity(), .origin = collector->origin};
    struct error *error = &greeting->error;
    int file = -1;
    if (inbox_open(&collector->inbox, options, error))
        file = destination_create(options, greeting->path, &greeting->renamed, error);
    if (file >= 0 && !realpath(greeting->path, collector->path))
        memcpy(collector->path, greeting->path, sizeof collector->path);
    if (file < 0 || !(setup.writer = collector->writer = writer_open(file, error))) {
        symbols_stop(&setup.symbols);
        return false;
    }

    collector->intake = intake_new(&setup);
    greeting->contact = collector->inbox.contact;
    wire_contact_encode(collector->contact, &greeting->contact);
    write_job(collector);
    if (collector->inbox.limited.text[0]) {
        struct error note;
        error_write(&note, "Ranks on other hosts cannot report: %.900s.",
                    collector->inbox.limited.text);
        intake_trouble(collector->intake, note.text, now_of(collector));
    }
    return writer_flush(collector->writer, error);
}

static bool await_start(struct collector *collector)
{
    struct collector_order order;
    if (TEMP_FAILURE_RETRY(recv(collector->supervisor, &order, sizeof order, 0)) != sizeof order)
        return false;
    collector->job_pid = order.pid;
    return order.pid != 0;
}

static void stand_apart(void)
{
    static const int ignored[] = {SIGHUP, SIGINT, SIGQUIT, SIGUSR1, SIGUSR2, SIGPIPE, SIGXFSZ};
    setsid();
    prctl(PR_SET_NAME, "mpitop-collect");
    for (size_t i = 0; i < COUNT_OF(ignored); i++)
        signal(ignored[i], SIG_IGN);
    struct sigaction action = {.sa_handler = take_signal, .sa_flags = SA_RESTART};
    sigaction(SIGTERM, &action, NULL);
    sigaction(COLLECTOR_STOP_SIGNAL, &action, NULL);
    sigset_t none;
    sigemptyset(&none);
    sigprocmask(SIG_SETMASK, &none, NULL);
}

int collector_run(const struct job_options *options, int supervisor,
                  const struct output_stream *streams)
{
    stand_apart();
    struct collector *collector = array_zeroed(1, sizeof *collector);
    collector->origin = host_now();
    collector->job = describe_job(options);
    collector->supervisor = supervisor;
    memcpy(collector->streams, streams, sizeof collector->streams);

    struct collector_greeting greeting = {0};
    greeting.ready = prepare(collector, options, &greeting);
    send(supervisor, &greeting, sizeof greeting, MSG_NOSIGNAL);
    bool started = greeting.ready && await_start(collector);
    if (started) {
        registry_save(collector->path, &collector->job);
        record_job(collector);
    }

    if (collector->writer && !writer_close(collector->writer, &collector->news.trouble))
        fail(collector, 0);
    collector->job.flags |= WIRE_JOB_CLOSED;
    if (started)
        registry_save(collector->path, &collector->job);
    else if (collector->path[0])
        unlink(collector->path);
    if (collector->intake)
        intake_free(collector->intake);
    inbox_close(&collector->inbox);
    free((char *)collector->job.command);
    free(collector);
    return 0;
}
