#include "launch/trial.h"

#include "base/array.h"
#include "base/host.h"
#include "base/path.h"
#include "launch/tool.h"

#include <stdio.h>

enum { RANKS = 2, SECONDS = 30 };

static const char source[] = "#include <mpi.h>\n"
                             "int main(int argc, char **argv)\n"
                             "{\n"
                             "    MPI_Init(&argc, &argv);\n"
                             "    MPI_Barrier(MPI_COMM_WORLD);\n"
                             "    return MPI_Finalize();\n"
                             "}\n";

static const struct {
    const char *summary, *remedy;
} outcomes[TRIAL_OUTCOMES] = {
    [TRIAL_WATCHED] = {"ran and was recorded", ""},
    [TRIAL_UNBUILT] = {"does not build", "Install a C compiler and this MPI's headers (on Debian: "
                                         "gcc, and libmpich-dev or libopenmpi-dev)."},
    [TRIAL_UNRECORDED] = {"could not be recorded", "Remove the cause above, and try again."},
    [TRIAL_HUNG] = {"did not end in time",
                    "Try the launcher without mpitop. It may not find this host by its name, or a "
                    "firewall may block it; some clusters start jobs only in an allocation."},
    [TRIAL_FAILED] = {"failed", "Try the launcher without mpitop. If a library is missing, load "
                                "the MPI's module, or build mpitop on this machine."},
    [TRIAL_UNWATCHED] = {"ran, but its ranks did not report",
                         "Check that MPI is linked dynamically and that the launcher passes on "
                         "LD_PRELOAD. For an MPI of another kind, build mpitop with its mpicc."},
    [TRIAL_APART] = {"ran as separate jobs of one rank",
                     "Use the launcher of the MPI that the program was built with."},
};

const char *trial_summary(enum trial_outcome outcome)
{
    return outcomes[outcome].summary;
}

const char *trial_remedy(enum trial_outcome outcome)
{
    return outcomes[outcome].remedy;
}

static struct trial judge(struct recording *recording, const struct job_result *result)
{
    const struct catalog *catalog = recording_catalog(recording);
    if (result->stopped || result->status)
        return (struct trial){result->stopped ? TRIAL_HUNG : TRIAL_FAILED,
                              tool_recorded_output(recording)};
    if (arrlen(catalog->processes) < RANKS || !catalog_complete(catalog))
        return (struct trial){TRIAL_UNWATCHED,
                              catalog->notes ? array_text(catalog->notes[0].text) : NULL};
    return (struct trial){arrlen(catalog->steps) == 1 ? TRIAL_WATCHED : TRIAL_APART, NULL};
}

static bool in_time(void *deadline)
{
    return host_now() < *(const int64_t *)deadline;
}

static struct trial run_in(const char *folder, const struct mpi_tool *launcher, const char *program,
                           struct job_options options)
{
    /* Open MPI refuses two ranks on one cpu. */
    setenv("OMPI_MCA_rmaps_base_oversubscribe", "1", false);
    setenv("PRTE_MCA_rmaps_default_mapping_policy", ":oversubscribe", false);
    mpis_stay_local();
    const char *words[] = {launcher->path, "-n", "2", program, "--version", NULL};
    char *path = path_join(folder, "trial", ".mpitop");
    int64_t deadline = host_now() + SECONDS * SECOND;
    options.argv = (char *const *)words;
    options.path = path;
    options.output = JOB_OUTPUT_RECORDED;
    options.local = true;
    options.observer = (struct job_observer){NULL, in_time, &deadline};
    struct job_result result;
    struct error error;
    struct recording *recording = NULL;
    if (job_run(&options, &result, &error))
        recording = recording_open(result.path, &error);
    free(path);
    if (!recording)
        return (struct trial){TRIAL_UNRECORDED, array_text(error.text)};
    struct trial trial = judge(recording, &result);
    recording_close(recording);
    return trial;
}

struct trial trial_run(const struct mpi_tool *launcher, const char *program,
                       struct job_options options)
{
    struct error error;
    char *folder = tool_scratch(&error);
    if (!folder)
        return (struct trial){TRIAL_UNRECORDED, array_text(error.text)};
    struct trial trial = run_in(folder, launcher, program, options);
    tool_scratch_remove(folder);
    return trial;
}

/* If the file cannot be written, the compiler says so. */
static bool build(const char *folder, const struct mpi_tool *compiler, char **messages)
{
    char *path = path_join(folder, "trial", ".c");
    FILE *file = fopen(path, "we");
    if (file) {
        fputs(source, file);
        fclose(file);
    }
    free(path);
    const char *words[] = {compiler->path, "trial.c", "-o", "trial", NULL};
    return tool_run(words, folder, SECONDS, messages);
}

struct trial trial_build_and_run(const struct mpi_tools *tools, struct job_options options)
{
    struct error error;
    char *folder = tool_scratch(&error);
    if (!folder)
        return (struct trial){TRIAL_UNRECORDED, array_text(error.text)};
    struct trial trial = {.outcome = TRIAL_UNBUILT};
    if (build(folder, &tools->compiler, &trial.detail)) {
        free(trial.detail);
        char *program = path_join(folder, "trial", "");
        trial = run_in(folder, &tools->launcher, program, options);
        free(program);
    }
    tool_scratch_remove(folder);
    return trial;
}
