/* links: collect */
#include "unit.h"

#include "base/array.h"
#include "base/host.h"
#include "collect/collector.h"
#include "launch/command_line.h"
#include "launch/launchers.h"
#include "launch/output.h"
#include "launch/registry.h"
#include "store/recording.h"

#include <dlfcn.h>
#include <fcntl.h>
#include <ftw.h>
#include <signal.h>
#include <stdio.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#define WORDS(...) ((char *const *)(const char *const[]){__VA_ARGS__, NULL})

static char folder[64];

static void make_file(const char *path, const char *text, mode_t mode)
{
    int file = open(path, O_WRONLY | O_CREAT | O_TRUNC, mode);
    assert_int_equal(write(file, text, strlen(text)), strlen(text));
    close(file);
}

/* Jobs here have no ranks, so the C library stands in for the agent. */
static int enter_folder(void **state __attribute__((unused)))
{
    snprintf(folder, sizeof folder, "/tmp/mpitop-test-XXXXXX");
    Dl_info library;
    return !mkdtemp(folder) || chdir(folder) ||
           !dladdr(dlsym(RTLD_DEFAULT, "gnu_get_libc_version"), &library) ||
           symlink(library.dli_fname, "libmpitop.so") || setenv("XDG_STATE_HOME", folder, true) ||
           setenv("HOME", folder, true) || setenv("TMPDIR", folder, true);
}

static int remove_entry(const char *path, const struct stat *status, int sort, struct FTW *where)
{
    (void)status, (void)sort, (void)where;
    return remove(path);
}

static int leave_folder(void **state __attribute__((unused)))
{
    return chdir("/") || nftw(folder, remove_entry, 8, FTW_DEPTH | FTW_PHYS);
}

TEST(a_command_is_quoted_for_a_shell_and_named_after_its_program)
{
    char *line = command_line_quoted(WORDS("./a", "-n=2", "", "it's $HOME", "*"));
    assert_string_equal(line, "./a -n=2 '' 'it'\\''s $HOME' '*'");
    free(line);

    make_file("solver", "", 0700);
    make_file("rsh", "", 0700);
    make_file("model.py", "", 0600);
    make_file("hosts", "", 0600);
    assert_string_equal(launchers_program(WORDS("mpiexec.mpich", "-f", "hosts", "-launcher-exec",
                                                "./rsh", "env", "A=1", "./solver", "model.py")),
                        "solver");
    assert_string_equal(launchers_program(WORDS("srun", "python3", "model.py")), "model.py");
    assert_string_equal(launchers_program(WORDS("/no/such/srun", "-n2")), "srun");
    assert_true(launchers_include("aprun") && launchers_include("mpiexec.gforker"));
    assert_true(launchers_include("mpirun-openmpi") && launchers_include("mpiexec_wrapper"));
    assert_false(launchers_include("srunner") || launchers_include("python3"));
}

TEST(only_a_plain_launcher_is_taken_to_stay_on_this_host)
{
    static const char *const remote[] = {"-hosts",     "--host=b",     "-H",          "-f",
                                         "--hostfile", "-machinefile", "-configfile", "--app",
                                         "-rf",        "--rankfile=r"};
    mkdir("bin", 0700);
    mkdir("etc", 0700);
    make_file("bin/orterun", "", 0700);
    make_file("bin/mpirun", "", 0700);
    assert_int_equal(symlink("orterun", "bin/mpiexec"), 0);
    if (getenv("SLURM_JOB_ID") || getenv("PBS_JOBID"))
        skip();

    make_file("etc/openmpi-default-hostfile", "# node1\n\n", 0600);
    assert_false(launchers_may_leave_host(
        WORDS("bin/mpiexec", "-n", "4", "--oversubscribe", "./app", "-fast")));
    assert_true(launchers_may_leave_host(WORDS("bin/mpirun", "-n", "4", "./app")));
    assert_true(launchers_may_leave_host(WORDS("sh", "job.sh")));
    assert_true(launchers_may_leave_host(
        WORDS("bin/mpiexec", "--mca", "orte_default_hostfile", "h", "./app")));
    for (size_t i = 0; i < COUNT_OF(remote); i++)
        assert_true(launchers_may_leave_host(WORDS("bin/mpiexec", remote[i], "x", "./app")));

    static const char *const variables[] = {"SLURM_JOB_ID", "PBS_NODEFILE", "HYDRA_HOST_FILE"};
    for (size_t i = 0; i < COUNT_OF(variables); i++) {
        setenv(variables[i], "x", true);
        assert_true(launchers_may_leave_host(WORDS("bin/mpiexec", "./app")));
        unsetenv(variables[i]);
    }
    make_file("etc/openmpi-default-hostfile", "node1 slots=4\r\n", 0600);
    assert_true(launchers_may_leave_host(WORDS("bin/mpiexec", "./app")));
}

TEST(the_registry_is_bounded_and_keeps_running_jobs)
{
    char path[128];
    for (int i = 0; i <= REGISTRY_LIMIT + 20; i++) {
        snprintf(path, sizeof path, "%s/%d.mpitop", folder, i);
        make_file(path, "", 0600);
        struct wire_job job = {.started = 90 + i, .command = "./app"};
        registry_save(path, &job);
        job.flags = i == 3 ? 0 : WIRE_JOB_CLOSED;
        registry_save(path, &job);
    }
    unlink(path);
    make_file("mpitop/jobs/500-1.job", "damaged", 0600);

    struct registry_entry *entries = registry_list();
    require(arrlen(entries) == REGISTRY_LIMIT, "%td entries", arrlen(entries));
    assert_int_equal(entries[0].job.started, 90 + REGISTRY_LIMIT + 19);
    assert_string_equal(entries[0].job.command, "./app");
    assert_string_equal(basename(arrlast(entries).path), "3.mpitop");
    registry_free(entries);
}

TEST(a_printed_contact_is_masked_wherever_its_pieces_end)
{
    const char *contact = "81e0b503aabbccdd5ec2e7", *line = "A=881e0b503aabbccdd5ec2e7 81e0b503\n";
    for (size_t cut = 1; cut < strlen(line); cut++) {
        static char bytes[2 * OUTPUT_PIECE];
        int ends[2];
        assert_int_equal(pipe(ends), 0);
        struct output_stream stream = {.pipe = ends[0]};
        assert_int_equal(write(ends[1], line, cut), cut);
        output_read(&stream, contact, bytes);
        assert_int_equal(write(ends[1], line + cut, strlen(line) - cut), strlen(line) - cut);
        output_read(&stream, contact, bytes + cut);
        assert_string_equal(bytes, "A=881e0b503aabbccdd****** 81e0b503\n");
        close(ends[0]);
        close(ends[1]);
    }
}

#define AWAIT(condition)                                                                           \
    for (int64_t deadline = host_now() + 30 * SECOND; !(condition); usleep(5000))                  \
    require(host_now() < deadline, "waited for " #condition)

/* A detached job, and its recording. */
struct run {
    struct job *job;
    struct job_result result;
    struct recording *recording;
    const struct wire_job *record;
};

/* The script runs once "ready" has been recorded and the file "go" exists. */
static struct run detach(const char *script)
{
    struct run run;
    struct error error;
    unlink("go");
    struct job_options options = {
        .argv = WORDS("sh", "-c", "echo ready; until [ -e go ]; do sleep 0.01; done; eval \"$0\"",
                      script),
        .libraries = folder,
        .collector = collector_run,
        .output = JOB_OUTPUT_RECORDED,
        .local = true};
    run.job = job_detach(&options, &run.result, &error);
    require(run.job, "%s", error.text);
    run.recording = recording_open(run.result.path, &error);
    require(run.recording, "%s", error.text);
    run.record = &recording_catalog(run.recording)->job;
    AWAIT((recording_follow(run.recording), recording_output_count(run.recording)));
    return run;
}

/* Waits for the end, and returns the size of the output, recorded and spilled. */
static size_t finish(struct run *run, int status)
{
    make_file("go", "", 0600);
    assert_true(job_ended(run->job, true, &run->result));
    assert_int_equal(run->result.status, status);
    job_release(run->job);

    struct stat spill = {0};
    stat(run->result.spill, &spill);
    size_t size = (size_t)spill.st_size;
    recording_follow(run->recording);
    struct recording_output output;
    for (size_t i = 0; i < recording_output_count(run->recording); i++)
        size += recording_output(run->recording, i, &output) ? output.size : 0;
    recording_close(run->recording);
    return size - strlen("ready\n");
}

#define FLOOD "head -c 3000000 /dev/urandom; echo end >&2; exit 4"

TEST(no_output_is_lost_whatever_happens_to_the_collector)
{
    struct run run = detach(FLOOD);
    assert_int_equal(finish(&run, 4), 3000004);
    assert_string_equal(run.result.spill, "");

    run = detach(FLOOD);
    assert_int_equal(prlimit(run.record->pid, RLIMIT_FSIZE, &(struct rlimit){300000, 300000}, NULL),
                     0);
    assert_int_equal(finish(&run, 4), 3000004);
    assert_contains(run.result.trouble.text, "cannot write the recording");

    static const int signals[] = {SIGKILL, SIGSTOP};
    for (size_t i = 0; i < COUNT_OF(signals); i++) {
        run = detach(FLOOD);
        kill(run.record->pid, signals[i]);
        assert_int_equal(finish(&run, 4), 3000004);
    }
}

TEST(a_job_that_is_left_goes_on_and_can_be_stopped_by_its_recording)
{
    struct run run = detach("echo $OMPI_MPITOP_COLLECTOR; sleep 60; echo never");
    job_release(run.job);
    make_file("go", "", 0600);
    AWAIT((recording_follow(run.recording), recording_output_count(run.recording) == 2));

    struct recording_output printed;
    assert_true(recording_output(run.recording, 1, &printed) && printed.size > 100);
    for (size_t i = 16; i < printed.size - 1; i++)
        assert_int_equal(printed.bytes[i], '*');

    struct error error;
    struct wire_job other = *run.record;
    other.pid = getpid(); /* which only reads it */
    assert_false(job_stop_recorded(run.result.path, &other, &error));
    other.host = "elsewhere";
    assert_false(job_stop_recorded(run.result.path, &other, &error));
    assert_contains(error.text, "elsewhere");

    assert_true(job_stop_recorded(run.result.path, run.record, &error));
    AWAIT((recording_follow(run.recording), run.record->flags & WIRE_JOB_CLOSED));
    assert_int_equal(run.record->status, 128 + SIGTERM);
    AWAIT(host_parent(run.record->pid) < 0);
    recording_close(run.recording);
}

#define IN_FOLDER(test) cmocka_unit_test_setup_teardown(test, enter_folder, leave_folder)

int main(void)
{
    const struct CMUnitTest tests[] = {
        IN_FOLDER(a_command_is_quoted_for_a_shell_and_named_after_its_program),
        IN_FOLDER(only_a_plain_launcher_is_taken_to_stay_on_this_host),
        IN_FOLDER(the_registry_is_bounded_and_keeps_running_jobs),
        IN_FOLDER(a_printed_contact_is_masked_wherever_its_pieces_end),
        IN_FOLDER(no_output_is_lost_whatever_happens_to_the_collector),
        IN_FOLDER(a_job_that_is_left_goes_on_and_can_be_stopped_by_its_recording),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
