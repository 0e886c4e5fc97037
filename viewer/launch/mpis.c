#include "launch/mpis.h"

#include "base/array.h"
#include "launch/tool.h"

#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum { ANSWER_SECONDS = 20 };

static const struct {
    const char *title, *name;
    const char *macro;      /* that its mpi.h defines */
    const char *banners[2]; /* in its launcher's answer to --version */
} families[FAMILIES] = {
    [FAMILY_UNKNOWN] = {.title = "Another MPI"},
    [FAMILY_MPICH] = {"MPICH", "mpich", "MPICH_VERSION", {"HYDRA", "Intel(R) MPI"}},
    [FAMILY_OPEN_MPI] = {"Open MPI", "openmpi", "OMPI_MAJOR_VERSION", {"Open MPI", "OpenRTE"}},
};

const char *mpis_title(enum mpi_family family)
{
    return families[family].title;
}

const char *mpis_name(enum mpi_family family)
{
    return families[family].name;
}

/* Links are not followed: Open MPI's tools act by the name that they are called by. */
static void look(struct mpi_tool *tool, const char *folder, const char *name, const char *suffix)
{
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/%s%s", folder, name, suffix);
    if (!*tool->path && *folder == '/' && access(path, X_OK) == 0)
        memcpy(tool->path, path, sizeof path);
}

static bool same_file(const struct mpi_tool *a, const struct mpi_tool *b)
{
    struct stat first = {0}, second = {0};
    stat(a->path, &first);
    stat(b->path, &second);
    return first.st_dev == second.st_dev && first.st_ino == second.st_ino;
}

static void add(struct mpi_tools **list, const struct mpi_tools *tools)
{
    bool known = !*tools->compiler.path && !*tools->launcher.path;
    for (size_t i = 0; i < arrlenu(*list); i++)
        known |= same_file(&(*list)[i].compiler, &tools->compiler) &&
                 same_file(&(*list)[i].launcher, &tools->launcher);
    if (!known)
        arrput(*list, *tools);
}

static void add_folder(struct mpi_tools **list, const char *folder)
{
    static const char *const suffixes[] = {"", ".mpich", ".openmpi"};
    for (size_t i = 0; i < COUNT_OF(suffixes); i++) {
        struct mpi_tools tools = {0};
        look(&tools.compiler, folder, "mpicc", suffixes[i]);
        look(&tools.launcher, folder, "mpiexec", suffixes[i]);
        add(list, &tools);
    }
}

struct mpi_tools *mpis_list(void)
{
    const char *variable = getenv("PATH");
    char *path = array_text(variable ? variable : ""), **folders = NULL;
    for (char *rest = path; rest;)
        arrput(folders, strsep(&rest, ":"));

    struct mpi_tools *list = NULL, typed = {0};
    for (size_t i = 0; i < arrlenu(folders); i++) {
        look(&typed.compiler, folders[i], "mpicc", "");
        look(&typed.launcher, folders[i], "mpiexec", "");
    }
    add(&list, &typed);
    for (size_t i = 0; i < arrlenu(folders); i++)
        add_folder(&list, folders[i]);
    add_folder(&list, MPITOP_MPICH_FOLDER);
    arrfree(folders);
    free(path);
    return list;
}

/* The first number with a dot in it. */
static void take_version(struct mpi_tool *tool, const char *text)
{
    static const char digits[] = "0123456789";
    while (*(text += strcspn(text, digits)) && text[strspn(text, digits)] != '.')
        text += strspn(text, digits);
    snprintf(tool->version, sizeof tool->version, "%.*s", (int)strspn(text, "0123456789."), text);
}

void mpis_ask_compiler(struct mpi_tool *compiler)
{
    const char *words[] = {compiler->path, "-E", "-dM",       "-include", "mpi.h",
                           "-x",           "c",  "/dev/null", NULL};
    char *macros = NULL;
    bool answered = *compiler->path && tool_run(words, NULL, ANSWER_SECONDS, &macros);
    for (int family = FAMILY_MPICH; answered && family < FAMILIES; family++)
        if (strstr(macros, families[family].macro))
            compiler->family = family;
    free(macros);
}

void mpis_ask_launcher(struct mpi_tool *launcher)
{
    const char *words[] = {launcher->path, "--version", NULL};
    char *banner = NULL;
    bool answered = *launcher->path && tool_run(words, NULL, ANSWER_SECONDS, &banner);
    for (int family = FAMILY_MPICH; answered && family < FAMILIES && !launcher->family; family++) {
        for (size_t i = 0; i < COUNT_OF(families[family].banners); i++) {
            const char *found = strstr(banner, families[family].banners[i]);
            if (found) {
                launcher->family = family;
                take_version(launcher, found);
            }
        }
    }
    free(banner);
}

void mpis_stay_local(void)
{
    setenv("HYDRA_LAUNCHER", "fork", true);
    setenv("HYDRA_RMK", "user", true);
    unsetenv("HYDRA_HOST_FILE");
}

bool mpis_find_mpich(struct mpi_tools *tools, struct error *error)
{
    struct mpi_tools *list = mpis_list();
    bool found = false;
    for (size_t i = 0; i < arrlenu(list) && !found; i++) {
        *tools = list[i];
        mpis_ask_launcher(&tools->launcher);
        if (tools->launcher.family == FAMILY_MPICH)
            mpis_ask_compiler(&tools->compiler);
        found = tools->compiler.family == FAMILY_MPICH;
    }
    arrfree(list);
    return found || error_set(error, "found no working mpicc and mpiexec of MPICH: install it with "
                                     "its headers and a C compiler, or load its module; 'mpitop "
                                     "doctor' tells more");
}
