#include "cli/lab_run.h"

#include "base/array.h"
#include "base/path.h"
#include "base/utf8.h"
#include "course/lab_folder.h"
#include "course/verdict.h"
#include "launch/mpis.h"
#include "launch/tool.h"
#include "report/grid.h"
#include "report/page.h"

#include <errno.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define LAB_SHARED LAB_INSTALLED "/common"

enum { SECONDS_WATCHED = 10, SECONDS_UNWATCHED = 2 };

/* Where a lab's program is built, and how it is started. */
struct workspace {
    struct mpi_tools mpich;
    struct lab_folder lab_folder;
    char *scratch;
    char **argv;
};

/* ./NAME, unless the student has gone into it. */
static const char *student_folder(const struct lab *lab)
{
    char *here = getcwd(NULL, 0);
    bool inside = here && strcmp(basename(here), lab->name) == 0 && lab_has_file(".", LAB_EXERCISE);
    free(here);
    return inside ? "." : lab->name;
}

/* The file that was asked for, or NULL if that is the student's own and there is none. */
static char *find_source(const struct lab_request *request)
{
    if (request->solution)
        return path_join(request->lab.folder, LAB_SOLUTION, "");
    if (request->path && !path_is_folder(request->path))
        return array_text(request->path);
    const char *folder = request->path ? request->path : student_folder(&request->lab);
    return request->path || lab_has_file(folder, LAB_EXERCISE) ? path_join(folder, LAB_EXERCISE, "")
                                                               : NULL;
}

static void print_start(const struct lab_folder *lab_folder, char *const *kept, bool named)
{
    for (size_t i = 0; i < arrlenu(kept); i++)
        command_say("%s/%s exists, and is left as it is", lab_folder->path, kept[i]);
    char *line = lab_folder_build_line(lab_folder), *folder = text_format("%s", lab_folder->path);
    const char *name = lab_folder->lab->name, *space = named ? " " : "",
               *path = named ? folder : "";
    printf("The lab is in %s/. Read README.md there, and edit " LAB_EXERCISE ".\n\n"
           "  mpitop lab run %s%s%s\n  mpitop lab check %s%s%s\n\n"
           "To build it yourself, run make there, or:\n\n  %s\n",
           folder, name, space, path, name, space, path, utf8_clean(line));
    free(folder);
    free(line);
}

int lab_start(const struct lab_request *request)
{
    const struct lab *lab = &request->lab;
    const char *folder = request->path ? request->path : student_folder(lab);
    if (lab_has_file(folder, LAB_FILE))
        return command_fail("%s is a lab's own folder; name another to work in", folder);
    if (!path_is_folder(folder) && mkdir(folder, 0777) != 0)
        return command_fail("cannot make the folder %s: %s", folder, strerror(errno));
    /* Without an MPI the files are still of use, on another machine. */
    struct error error;
    struct mpi_tools mpich;
    const char *compiler = mpis_find_mpich(&mpich, &error) ? mpich.compiler.path : "mpicc";
    char *exercise = path_join(lab->folder, LAB_EXERCISE, ""), **kept = NULL;
    struct lab_folder lab_folder = {lab, command_installed(LAB_SHARED), compiler, folder};
    bool done = lab_folder_lay_out(&lab_folder, exercise, &kept, &error);
    if (done)
        print_start(&lab_folder, kept, request->path);
    text_free_all(kept);
    free(exercise);
    return done ? STATUS_OK : command_error(&error);
}

/* The caller closes the workspace, also after a failure. */
static bool workspace_open(struct workspace *workspace, const struct lab *lab, const char *source,
                           struct error *error)
{
    *workspace = (struct workspace){0};
    if (!mpis_find_mpich(&workspace->mpich, error))
        return false;
    workspace->scratch = tool_scratch(error);
    workspace->lab_folder = (struct lab_folder){lab, command_installed(LAB_SHARED),
                                                workspace->mpich.compiler.path, workspace->scratch};
    char **kept = NULL;
    bool ready =
        workspace->scratch && lab_folder_lay_out(&workspace->lab_folder, source, &kept, error);
    text_free_all(kept);
    return ready;
}

static void workspace_close(struct workspace *workspace)
{
    if (workspace->scratch)
        tool_scratch_remove(workspace->scratch);
    text_free_all(workspace->argv);
}

/* A job on this host that ends by itself, whatever the program does. */
static struct launch workspace_launch(struct workspace *workspace,
                                      const struct lab_request *request, double seconds,
                                      double limit)
{
    const struct lab *lab = &request->lab;
    setenv("MPITOP_LAB_SECONDS", human_format("%g", seconds).text, true);
    setenv("MPIEXEC_TIMEOUT", human_format("%g", limit).text, true);
    mpis_stay_local();
    arrput(workspace->argv, array_text(workspace->mpich.launcher.path));
    arrput(workspace->argv, array_text("-n"));
    arrput(workspace->argv, text_format("%ld", request->ranks ? request->ranks : (long)lab->ranks));
    arrput(workspace->argv, path_join(workspace->scratch, lab->name, ""));
    text_add_words(&workspace->argv, lab->arguments);
    arrput(workspace->argv, NULL);

    struct launch launch = request->launch;
    launch.job.argv = workspace->argv;
    launch.job.local = true;
    launch.abort_on_deadlock = true;
    return launch;
}

static bool print_report(const struct lab *lab, const char *path, struct error *error)
{
    struct recording *recording = recording_open(path, error);
    if (!recording)
        return false;
    struct table table = {0};
    putchar('\n');
    bool printed = page_report(stdout, recording, error) &&
                   (!lab->table.given || measure_table(&lab->table, recording, &table, error));
    if (printed && lab->table.given) {
        putchar('\n');
        grid_write_table(stdout, &table);
    }
    table_free(&table);
    recording_close(recording);
    return printed;
}

static int watch_lab(struct workspace *workspace, const struct lab_request *request)
{
    const struct lab *lab = &request->lab;
    char *messages;
    bool built = lab_folder_build(&workspace->lab_folder, &messages);
    fputs(messages, stderr);
    free(messages);
    if (!built)
        return command_fail("the lab does not build");
    long usual = terminal_present() ? SECONDS_WATCHED : SECONDS_UNWATCHED;
    double seconds = (double)(request->seconds ? request->seconds : usual);
    struct launch launch = workspace_launch(workspace, request, seconds, seconds + lab->limit);
    launch.job.trace |= lab->trace;
    launch.quiet = !terminal_present();
    struct watch watch = request->watch;
    watch.screen = watch.screen ? watch.screen : lab->view;

    struct job_result result = {0};
    struct error error;
    int status = watch_job(&watch, &launch, &result);
    if (launch.quiet && result.path[0] && !print_report(lab, result.path, &error))
        return command_error(&error);
    return status;
}

int lab_run(const struct lab_request *request)
{
    char *source = find_source(request);
    if (source && !request->solution)
        command_say("running %s", source);
    if (!source)
        source = path_join(request->lab.folder, LAB_EXERCISE, "");
    struct workspace workspace;
    struct error error;
    bool ready = workspace_open(&workspace, &request->lab, source, &error);
    int status = ready ? watch_lab(&workspace, request) : command_error(&error);
    workspace_close(&workspace);
    free(source);
    return status;
}

/* Returns false if there is no verdict, through no fault of the exercise. */
static bool judge(struct workspace *workspace, const struct lab_request *request,
                  struct verdict *verdict, struct error *error)
{
    char *messages;
    bool built = lab_folder_build(&workspace->lab_folder, &messages);
    verdict_build(verdict, built, messages);
    if (!built)
        return true;
    char *path = path_join(workspace->scratch, "check", ".mpitop");
    struct launch launch =
        workspace_launch(workspace, request, request->lab.seconds, request->lab.limit);
    launch.job.path = launch.job.path ? launch.job.path : path;
    launch.job.output = JOB_OUTPUT_RECORDED;
    launch.quiet = true;
    struct job_result result = {0};
    launch_run(&launch, &result);
    free(path);
    if (!recording_recognise(result.path) || result.trouble.text[0])
        return error_set(error, "the run was not recorded, so it cannot be judged");

    struct recording *recording = recording_open(result.path, error);
    bool judged = recording && verdict_run(verdict, recording, error);
    recording_close(recording);
    return judged;
}

int lab_judge(const struct lab_request *request)
{
    const char *name = request->lab.name;
    char *source = find_source(request);
    if (!source)
        return command_fail("there is no %s/" LAB_EXERCISE ": get it with 'mpitop lab start %s', "
                            "or name your file after the lab",
                            name, name);
    struct workspace workspace;
    struct verdict verdict = {.lab = &request->lab};
    struct error error;
    bool judged = workspace_open(&workspace, &request->lab, source, &error) &&
                  judge(&workspace, request, &verdict, &error);
    if (judged)
        (request->json ? verdict_write_json : verdict_write_text)(stdout, &verdict, source);
    else
        command_error(&error);
    int status = judged && verdict_passed(&verdict) ? STATUS_OK : STATUS_FAILED;
    verdict_free(&verdict);
    workspace_close(&workspace);
    free(source);
    return status;
}
