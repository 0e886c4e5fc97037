#include "launch/supervisor.h"

#include "base/array.h"
#include "base/host.h"
#include "base/path.h"
#include "launch/descendants.h"
#include "launch/environment.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#define TICK         (250 * MILLISECOND)
#define STOP_GRACE   (5 * SECOND)
#define CLOSING_TIME (15 * SECOND) /* after which a collector is left to finish by itself */

enum { STATUS_NOT_RUNNABLE = 126, STATUS_NOT_FOUND = 127, STATUS_SIGNALLED = 128 };
enum { PIPE_SIZE = 1 << 20 };

static const int handled[SUPERVISOR_SIGNALS] = {SIGCHLD, SIGHUP,  SIGINT, SIGQUIT,
                                                SIGTERM, SIGUSR1, SIGUSR2};

static volatile sig_atomic_t signalled_job, last_signal;

/* The job shares our process group, so what the terminal's keys send has reached it already. */
static void pass_on(int signal, siginfo_t *origin, void *unused)
{
    (void)unused;
    if (signal == SIGCHLD)
        return;
    if (signal != SIGUSR1 && signal != SIGUSR2)
        last_signal = signal;
    int cause = errno;
    if (signalled_job && (origin->si_code != SI_KERNEL || signal == SIGHUP))
        kill(signalled_job, signal);
    errno = cause;
}

/* They stay blocked until there is a job to pass them to. One that is ignored (nohup) stays so. */
static void catch_signals(struct supervisor *supervisor)
{
    struct sigaction action = {.sa_sigaction = pass_on, .sa_flags = SA_SIGINFO | SA_RESTART};
    for (int i = 0; i < SUPERVISOR_SIGNALS; i++)
        sigaddset(&action.sa_mask, handled[i]);
    sigprocmask(SIG_BLOCK, &action.sa_mask, &supervisor->old_mask);
    last_signal = 0;
    for (int i = 0; i < SUPERVISOR_SIGNALS; i++) {
        sigaction(handled[i], NULL, &supervisor->old_actions[i]);
        if (supervisor->old_actions[i].sa_handler != SIG_IGN || handled[i] == SIGCHLD)
            sigaction(handled[i], &action, NULL);
    }
}

static void restore_signals(const struct supervisor *supervisor)
{
    for (int i = 0; i < SUPERVISOR_SIGNALS; i++)
        sigaction(handled[i], &supervisor->old_actions[i], NULL);
    sigprocmask(SIG_SETMASK, &supervisor->old_mask, NULL);
}

static void order(const struct supervisor *supervisor, struct collector_order order)
{
    send(supervisor->channel, &order, sizeof order, MSG_NOSIGNAL | MSG_DONTWAIT);
}

static bool start_collector(struct supervisor *supervisor, const int outputs[OUTPUT_STREAMS],
                            struct collector_greeting *greeting)
{
    pid_t pid = descendants_fork(&supervisor->channel);
    if (pid < 0)
        return error_set(&greeting->error, "cannot start the collector: %s", strerror(errno));
    if (pid == 0) {
        for (int i = 0; i < OUTPUT_STREAMS; i++)
            close(outputs[i]);
        streams_detach(supervisor->options->output == JOB_OUTPUT_KEPT ? STDOUT_FILENO
                                                                      : STDERR_FILENO);
        _exit(supervisor->options->collector(supervisor->options, supervisor->channel,
                                             supervisor->streams));
    }
    error_write(&greeting->error, "cannot start the collector: it crashed");
    supervisor->collector = pid;
    return recv(supervisor->channel, greeting, sizeof *greeting, 0) == sizeof *greeting &&
           greeting->ready;
}

static _Noreturn void become_job(const struct supervisor *supervisor,
                                 const int outputs[OUTPUT_STREAMS], int report)
{
    enum job_output output = supervisor->options->output;
    if (output == JOB_OUTPUT_DISCARDED)
        streams_detach(STDERR_FILENO);
    if (output == JOB_OUTPUT_RECORDED && isatty(STDIN_FILENO))
        streams_detach(STDIN_FILENO);
    for (int i = 0; output == JOB_OUTPUT_RECORDED && i < OUTPUT_STREAMS; i++)
        dup2(outputs[i], STDOUT_FILENO + i);

    char **argv = environment_prepare(supervisor->options, supervisor->contact);
    restore_signals(supervisor);
    execvp(argv[0], argv);
    send(report, &(int){errno}, sizeof(int), MSG_NOSIGNAL);
    _exit(STATUS_NOT_FOUND);
}

/* Returns 0, or why the command could not be run. */
static int start_job(struct supervisor *supervisor, const int outputs[OUTPUT_STREAMS])
{
    int report, cause = 0;
    pid_t pid = descendants_fork(&report);
    if (pid < 0)
        return errno;
    if (pid == 0)
        become_job(supervisor, outputs, report);
    if (recv(report, &cause, sizeof cause, 0) > 0)
        waitpid(pid, NULL, 0);
    close(report);
    supervisor->job = cause ? 0 : pid;
    return cause;
}

static bool explain(const char *command, int cause, struct job_result *result, struct error *error)
{
    result->status = cause == ENOENT ? STATUS_NOT_FOUND : STATUS_NOT_RUNNABLE;
    bool exists = access(command, F_OK) == 0, searched = !strchr(command, '/');
    if (cause == EACCES)
        return error_set(error,
                         "cannot run '%s': it is not an executable file; check its "
                         "permissions",
                         command);
    if (cause != ENOENT)
        return error_set(error, "cannot run '%s': %s", command, strerror(cause));
    if (exists && searched)
        return error_set(error,
                         "cannot run '%s': command not found; for the file in this folder, "
                         "say ./%s",
                         command, command);
    return error_set(error, "cannot run '%s': %s", command,
                     exists     ? "its interpreter was not found; check its first line"
                     : searched ? "command not found; check its spelling and PATH"
                                : "no such file; check its path");
}

static bool open_pipes(struct supervisor *supervisor, int outputs[OUTPUT_STREAMS],
                       struct error *error)
{
    for (int i = 0; supervisor->options->output == JOB_OUTPUT_RECORDED && i < OUTPUT_STREAMS; i++) {
        int ends[2];
        if (pipe2(ends, O_CLOEXEC) != 0)
            return error_set(error, "cannot make a pipe for the job's output: %s", strerror(errno));
        fcntl(ends[0], F_SETFL, O_NONBLOCK);
        fcntl(ends[0], F_SETPIPE_SZ, PIPE_SIZE);
        supervisor->streams[i].pipe = ends[0];
        outputs[i] = ends[1];
    }
    return true;
}

static bool start_both(struct supervisor *supervisor, int outputs[OUTPUT_STREAMS],
                       struct error *error)
{
    const struct job_options *options = supervisor->options;
    struct collector_greeting greeting = {0};
    if (!environment_check(options, error) || !open_pipes(supervisor, outputs, error))
        return false;
    if (!start_collector(supervisor, outputs, &greeting))
        return error_set(error, "%s", greeting.error.text);
    memcpy(supervisor->result->path, greeting.path, sizeof greeting.path);
    memcpy(supervisor->socket, greeting.contact.socket, sizeof supervisor->socket);
    wire_contact_encode(supervisor->contact, &greeting.contact);

    int cause = start_job(supervisor, outputs);
    if (cause)
        return explain(options->argv[0], cause, supervisor->result, error);
    order(supervisor, (struct collector_order){.pid = supervisor->job});
    if (options->observer.started)
        options->observer.started(options->observer.context, greeting.path,
                                  greeting.renamed ? options->path : NULL);
    return true;
}

static void release(struct supervisor *supervisor)
{
    for (int i = 0; i < OUTPUT_STREAMS; i++)
        close(supervisor->streams[i].pipe);
    close(supervisor->channel);
    close(supervisor->spill);
    restore_signals(supervisor);
}

bool supervisor_start(struct supervisor *supervisor, const struct job_options *options,
                      struct job_result *result, struct error *error)
{
    *supervisor = (struct supervisor){.options = options,
                                      .result = result,
                                      .owner = -1,
                                      .channel = -1,
                                      .streams = {{.pipe = -1}, {.pipe = -1}},
                                      .spill = -1};
    *result = (struct job_result){.status = EXIT_FAILURE};
    fflush(NULL);
    streams_reserve();
    catch_signals(supervisor);
    int outputs[OUTPUT_STREAMS] = {-1, -1};
    bool started = start_both(supervisor, outputs, error);
    for (int i = 0; i < OUTPUT_STREAMS; i++)
        close(outputs[i]);
    if (started)
        return true;

    order(supervisor, (struct collector_order){.pid = 0});
    if (supervisor->collector)
        waitpid(supervisor->collector, NULL, 0);
    result->path[0] = '\0';
    release(supervisor);
    return false;
}

static void stop_job(struct supervisor *supervisor)
{
    if (supervisor->result->stopped || !supervisor->job)
        return;
    supervisor->result->stopped = true;
    supervisor->kill_time = host_now() + STOP_GRACE;
    last_signal = SIGTERM;
    prctl(PR_SET_CHILD_SUBREAPER, 1UL); /* descendants that lose their parent stay descendants */
    descendants_signal(SIGTERM, supervisor->collector);
}

static void take_news(struct supervisor *supervisor)
{
    static struct collector_news news;
    ssize_t size;
    while ((size = recv(supervisor->channel, &news, sizeof news, MSG_DONTWAIT)) > 0) {
        if (news.stop) {
            stop_job(supervisor);
            continue;
        }
        error_write(&supervisor->result->trouble, "the recording ends early: %.900s",
                    news.trouble.text);
        supervisor->spilling = true;
        output_spill(&supervisor->spill, supervisor->result, news.output,
                     (size_t)size - offsetof(struct collector_news, output));
    }
    if (size == 0 || errno != EAGAIN) {
        close(supervisor->channel);
        supervisor->channel = -1;
    }
}

/* Returns whether there was any. */
static bool spill_output(struct supervisor *supervisor)
{
    static char bytes[OUTPUT_PIECE];
    bool found = false;
    for (int i = 0; i < OUTPUT_STREAMS; i++) {
        size_t size = output_read(&supervisor->streams[i], supervisor->contact, bytes);
        output_spill(&supervisor->spill, supervisor->result, bytes, size);
        found |= size > 0;
    }
    return found;
}

static void check_collector(struct supervisor *supervisor)
{
    int status;
    if (!supervisor->collector ||
        waitpid(supervisor->collector, &status, WNOHANG | WUNTRACED | WCONTINUED) <= 0)
        return;
    if (WIFSTOPPED(status) || WIFCONTINUED(status)) {
        /* Once some output is spilled, the rest follows it there, in order. */
        supervisor->spilling = WIFSTOPPED(status) || supervisor->result->trouble.text[0];
        return;
    }
    supervisor->collector = 0;
    supervisor->spilling = true;
    take_news(supervisor);
    path_remove_with_folder(supervisor->socket);
    if (WIFSIGNALED(status))
        error_write(&supervisor->result->trouble,
                    "the recording ends early: the collector was ended by signal %d (%s)",
                    WTERMSIG(status), strsignal(WTERMSIG(status)));
    else if (WEXITSTATUS(status))
        error_write(&supervisor->result->trouble, "the recording ends early: the collector failed");
}

static void check_job(struct supervisor *supervisor)
{
    /* Signals are passed on until the pid is free for reuse, and no longer. */
    siginfo_t ending = {0};
    if (waitid(P_PID, (id_t)supervisor->job, &ending, WEXITED | WNOHANG | WNOWAIT) != 0 ||
        !ending.si_pid)
        return;
    signalled_job = 0;
    waitpid(supervisor->job, NULL, 0);
    supervisor->job = 0;
    bool killed = ending.si_code != CLD_EXITED;
    supervisor->result->status = ending.si_status + (killed ? STATUS_SIGNALLED : 0);
    /* Hydra may exit with 0 after SIGTERM, and a job that we ended is no success. */
    if (supervisor->result->stopped && supervisor->result->status == 0)
        supervisor->result->status = STATUS_SIGNALLED + SIGTERM;
    order(supervisor, (struct collector_order){.status = supervisor->result->status,
                                               .signal = killed ? ending.si_status : last_signal,
                                               .stopped = supervisor->result->stopped});
}

static void await_event(struct supervisor *supervisor, int64_t deadline)
{
    enum { OWNER, COLLECTOR, STREAMS, WATCHED = STREAMS + OUTPUT_STREAMS };
    struct pollfd watched[WATCHED] = {{.fd = supervisor->owner, .events = POLLIN},
                                      {.fd = supervisor->channel, .events = POLLIN}};
    for (int i = 0; i < OUTPUT_STREAMS; i++)
        watched[STREAMS + i] = (struct pollfd){
            .fd = supervisor->spilling ? supervisor->streams[i].pipe : -1, .events = POLLIN};
    int64_t left = deadline - host_now();
    left = CLAMP(left, 0, TICK);
    sigset_t mask = supervisor->old_mask;
    sigdelset(&mask, SIGCHLD);
    ppoll(watched, WATCHED, &(struct timespec){.tv_nsec = left}, &mask);

    if (watched[OWNER].revents && recv(supervisor->owner, &(char){0}, 1, 0) > 0)
        stop_job(supervisor);
    else if (watched[OWNER].revents)
        supervisor->owner = -1;
    if (watched[COLLECTOR].revents)
        take_news(supervisor);
    check_collector(supervisor);
    if (supervisor->spilling)
        spill_output(supervisor);
}

static void await_job(struct supervisor *supervisor)
{
    const struct job_observer *observer = &supervisor->options->observer;
    for (int64_t tick = host_now() + TICK; supervisor->job; check_job(supervisor)) {
        await_event(supervisor, tick);
        if (host_now() < tick)
            continue;
        if (supervisor->result->stopped && tick > supervisor->kill_time)
            descendants_signal(SIGKILL, supervisor->collector);
        else if (observer->tick && !observer->tick(observer->context))
            stop_job(supervisor);
        tick = host_now() + TICK;
    }
}

void supervisor_wait(struct supervisor *supervisor)
{
    sigset_t mask = supervisor->old_mask;
    sigaddset(&mask, SIGCHLD);
    signalled_job = supervisor->job;
    sigprocmask(SIG_SETMASK, &mask, NULL);
    await_job(supervisor);

    if (supervisor->collector)
        kill(supervisor->collector, SIGCONT);
    int64_t deadline = host_now() + CLOSING_TIME;
    while (supervisor->collector && host_now() < deadline)
        await_event(supervisor, deadline);
    if (supervisor->collector)
        error_write(&supervisor->result->trouble,
                    "the collector (process %d) is still writing the recording",
                    supervisor->collector);

    if (supervisor->result->stopped) {
        while (descendants_signal(0, supervisor->collector) && host_now() < supervisor->kill_time)
            await_event(supervisor, host_now() + TICK / 10);
        descendants_signal(SIGKILL, supervisor->collector);
        prctl(PR_SET_CHILD_SUBREAPER, 0UL);
    }
    while (spill_output(supervisor) && host_now() < deadline)
        continue;
    release(supervisor);
}
