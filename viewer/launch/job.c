#include "launch/job.h"

#include "base/array.h"
#include "launch/descendants.h"
#include "launch/supervisor.h"

#include <errno.h>
#include <glob.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

/* A detached supervisor sends one when the job has started or failed to, and one at its end. */
struct bulletin {
    bool started;
    struct error error;
    struct job_result result;
};

struct job {
    int supervisor;
    bool ended;
    struct job_result result;
};

bool job_run(const struct job_options *options, struct job_result *result, struct error *error)
{
    struct supervisor supervisor;
    if (!supervisor_start(&supervisor, options, result, error))
        return false;
    supervisor_wait(&supervisor);
    return true;
}

static _Noreturn void supervise_detached(const struct job_options *options, int owner)
{
    /* A second fork, so that the caller has no child to wait for. */
    setsid();
    if (fork() != 0)
        _exit(0);
    prctl(PR_SET_NAME, "mpitop-job");

    struct supervisor supervisor;
    struct bulletin bulletin = {0};
    bulletin.started = supervisor_start(&supervisor, options, &bulletin.result, &bulletin.error);
    streams_detach(STDERR_FILENO);
    send(owner, &bulletin, sizeof bulletin, MSG_NOSIGNAL);
    if (bulletin.started) {
        signal(SIGXFSZ, SIG_IGN);
        supervisor.owner = owner;
        supervisor_wait(&supervisor);
        send(owner, &bulletin, sizeof bulletin, MSG_NOSIGNAL);
    }
    _exit(0);
}

struct job *job_detach(const struct job_options *options, struct job_result *result,
                       struct error *error)
{
    *result = (struct job_result){.status = EXIT_FAILURE};
    streams_reserve();
    fflush(NULL);
    int link;
    pid_t child = descendants_fork(&link);
    if (child < 0) {
        error_write(error, "cannot start the job: %s", strerror(errno));
        return NULL;
    }
    if (child == 0)
        supervise_detached(options, link);
    TEMP_FAILURE_RETRY(waitpid(child, NULL, 0));

    struct bulletin bulletin = {.error = {"cannot start the job: no process could be made for it"},
                                .result = *result};
    TEMP_FAILURE_RETRY(recv(link, &bulletin, sizeof bulletin, 0));
    *result = bulletin.result;
    if (!bulletin.started) {
        *error = bulletin.error;
        close(link);
        return NULL;
    }
    struct job *job = array_zeroed(1, sizeof *job);
    *job = (struct job){.supervisor = link, .result = *result};
    return job;
}

void job_stop(struct job *job)
{
    job->result.stopped |= !job->ended;
    send(job->supervisor, "", 1, MSG_NOSIGNAL | MSG_DONTWAIT);
}

/* A pid may have been reused, so the proof is that the process has the recording open to write. */
static bool writes_to(pid_t pid, const char *path)
{
    char pattern[32];
    snprintf(pattern, sizeof pattern, "/proc/%d/fd/*", pid);
    struct stat wanted, file, link;
    glob_t open;
    if (stat(path, &wanted) != 0 || glob(pattern, GLOB_NOSORT, NULL, &open) != 0)
        return false;
    bool found = false;
    for (size_t i = 0; i < open.gl_pathc && !found; i++)
        found = stat(open.gl_pathv[i], &file) == 0 && file.st_dev == wanted.st_dev &&
                file.st_ino == wanted.st_ino && lstat(open.gl_pathv[i], &link) == 0 &&
                link.st_mode & S_IWUSR;
    globfree(&open);
    return found;
}

bool job_stop_recorded(const char *path, const struct wire_job *job, struct error *error)
{
    char host[HOST_NAME_MAX + 1] = "";
    gethostname(host, sizeof host - 1);
    if (strcmp(host, job->host) != 0 && *job->scheduler_id)
        return error_set(error,
                         "the job runs on %s: stop it there, or cancel job %s in the scheduler",
                         job->host, job->scheduler_id);
    if (strcmp(host, job->host) != 0)
        return error_set(error, "the job runs on %s: stop it there", job->host);
    return (writes_to(job->pid, path) && kill(job->pid, COLLECTOR_STOP_SIGNAL) == 0) ||
           error_set(error, "the job has ended, has lost its collector, or is another user's");
}

bool job_ended(struct job *job, bool wait, struct job_result *result)
{
    while (!job->ended) {
        struct bulletin bulletin;
        ssize_t size = recv(job->supervisor, &bulletin, sizeof bulletin, wait ? 0 : MSG_DONTWAIT);
        if (size < 0 && errno == EAGAIN)
            break;
        /* A request to stop that came too late shows as a reset, ahead of the bulletin. */
        if (size < 0 && (errno == EINTR || errno == ECONNRESET))
            continue;
        job->ended = true;
        if (size == sizeof bulletin)
            job->result = bulletin.result;
        else
            error_write(&job->result.trouble,
                        "the job's supervisor was killed; its status is unknown");
    }
    *result = job->result;
    return job->ended;
}

void job_release(struct job *job)
{
    close(job->supervisor);
    free(job);
}
