#include "launch/launchers.h"

#include "base/array.h"
#include "base/path.h"
#include "launch/command_line.h"

#include <stdio.h>
#include <string.h>
#include <unistd.h>

const struct launcher launchers[] = {
    {"mpiexec", false},
    {"mpiexec.mpich", false},
    {"mpiexec.openmpi", false},
    {"mpiexec_mpt", false},
    {"mpirun", false},
    {"mpirun_rsh", false},
    {"srun", false},
    {"aprun", false},
    {"jsrun", false},
    {"mpiexec.hydra", true},
    {"orterun", true},
    {"prterun", true},
    {0},
};

static const char *const wrappers[] = {"env",      "timeout", "nice", "numactl", "taskset",
                                       "valgrind", "python",  "bash", "ssh"};

/* Parts of the names of options and variables that bring in other hosts. */
static const char *const remote_words[] = {
    "host", "node", "machine", "rankfile", "config", "map-by", "hnp", "dvm", "tune", "param_file",
};

/* Options whose names say less. */
static const char *const remote_options[] = {"f", "H", "app", "rf", "am", "rmk"};

/* Starts of the names of schedulers' variables, which mean an allocation. */
static const char *const scheduler_variables[] = {
    "SLURM_JOB", "PBS_", "LSB_", "PE_HOSTFILE", "LOADL_", "COBALT_", "FLUX_", "ALPS_", "OAR_",
};

/* Starts of the names of the launchers' own variables. */
static const char *const launcher_variables[] = {"HYDRA_", "OMPI_", "PRTE_", "I_MPI_", "MPIEXEC_"};

/* What the launchers read by default, from their prefix or, after '~', from the home folder. */
static const struct {
    const char *path;
    bool lists_hosts;
} launcher_files[] = {
    {"/etc/openmpi-default-hostfile", true},
    {"/etc/openmpi/openmpi-default-hostfile", true},
    {"/etc/prte-default-hostfile", true},
    {"/etc/openmpi-mca-params.conf", false},
    {"/etc/openmpi/openmpi-mca-params.conf", false},
    {"/etc/prte-mca-params.conf", false},
    {"/etc/mpiexec.hydra.conf", true},
    {"~/.mpiexec.hydra.conf", true},
    {"~/.openmpi/mca-params.conf", false},
    {"~/.prte/mca-params.conf", false},
};

static bool is_called(const char *name, const char *stem)
{
    return strncmp(name, stem, strlen(stem)) == 0 && strchr(".0123456789", name[strlen(stem)]);
}

static bool is_launcher(const char *name, bool only_internal)
{
    for (const struct launcher *launcher = launchers; launcher->name; launcher++)
        if (launcher->internal >= only_internal && is_called(name, launcher->name))
            return true;
    return false;
}

bool launchers_include(const char *name)
{
    char stem[NAME_MAX + 1]; /* of mpirun-openmpi, or a site's mpiexec_wrapper */
    snprintf(stem, sizeof stem, "%.*s", (int)strcspn(name, "-_"), name);
    return is_launcher(stem, false);
}

static bool only_runs_another(const char *name)
{
    for (size_t i = 0; i < COUNT_OF(wrappers); i++)
        if (is_called(name, wrappers[i]))
            return true;
    return strcmp(name, "sh") == 0 || is_launcher(name, false);
}

const char *launchers_program(char *const *argv)
{
    const char *before = "", *fallback = basename(argv[0]);
    for (char *const *word = argv; *word; before = *word++) {
        const char *suffix = strrchr(*word, '.');
        bool script = suffix && (strcmp(suffix, ".py") == 0 || strcmp(suffix, ".sh") == 0);
        bool remote_shell = strstr(before, "-exec") || strstr(before, "_agent");
        char path[PATH_MAX];
        if (!remote_shell && !only_runs_another(basename(*word)) &&
            (path_is_file(*word, script ? R_OK : X_OK) || command_line_find(*word, path)))
            return basename(*word);
    }
    return fallback;
}

static bool has_remote_word(const char *text)
{
    for (size_t i = 0; i < COUNT_OF(remote_words); i++)
        if (strcasestr(text, remote_words[i]))
            return true;
    return false;
}

static bool starts_with_any(const char *text, const char *const *starts, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (strncmp(text, starts[i], strlen(starts[i])) == 0)
            return true;
    return false;
}

static bool options_name_hosts(char *const *argv)
{
    for (char *const *word = argv + 1; *word; word++) {
        bool option = **word == '-', parameter = word[-1][0] == '-' && strstr(word[-1], "mca");
        if ((option || parameter) && has_remote_word(*word))
            return true;
        const char *name = *word + strspn(*word, "-");
        for (size_t i = 0; option && i < COUNT_OF(remote_options); i++)
            if (strcspn(name, "=") == strlen(remote_options[i]) &&
                starts_with_any(name, &remote_options[i], 1))
                return true;
    }
    return false;
}

static bool variables_name_hosts(void)
{
    for (char **entry = environ; *entry; entry++)
        if (starts_with_any(*entry, scheduler_variables, COUNT_OF(scheduler_variables)) ||
            (starts_with_any(*entry, launcher_variables, COUNT_OF(launcher_variables)) &&
             has_remote_word(*entry)))
            return true;
    return false;
}

/* Looks for a setting or, if that is NULL, for hosts. */
static bool file_has(const char *folder, const char *name, bool lists_hosts, const char *setting)
{
    char path[2 * PATH_MAX], line[1024];
    snprintf(path, sizeof path, "%s%s", folder, name);
    FILE *file = fopen(path, "re");
    bool found = false;
    while (file && !found && fgets(line, sizeof line, file)) {
        line[strcspn(line, "#")] = '\0';
        found = setting       ? strstr(line, setting) != NULL
                : lists_hosts ? line[strspn(line, " \t\r\n")] != '\0'
                              : has_remote_word(line);
    }
    if (file)
        fclose(file);
    return found;
}

/* Cuts `launcher`, which is PREFIX/bin/NAME, down to its prefix. */
static bool files_have(char *launcher, const char *setting)
{
    for (int level = 0; level < 2 && strrchr(launcher, '/'); level++)
        *strrchr(launcher, '/') = '\0';
    const char *home = getenv("HOME") ? getenv("HOME") : "";
    for (size_t i = 0; i < COUNT_OF(launcher_files); i++) {
        const char *path = launcher_files[i].path;
        bool lists = launcher_files[i].lists_hosts;
        if (path[0] == '~'
                ? file_has(home, path + 1, lists, setting)
                : file_has(launcher, path, lists, setting) || file_has("", path, lists, setting))
            return true;
    }
    return false;
}

bool launchers_configured(const char *setting)
{
    char path[PATH_MAX];
    if (!command_line_find("mpiexec", path))
        path[0] = '\0';
    return files_have(path, setting);
}

bool launchers_may_leave_host(char *const *argv)
{
    /* A site's wrapper of the same name may do anything, so look at what the name leads to. */
    char path[PATH_MAX];
    return !command_line_find(argv[0], path) || !is_launcher(basename(path), true) ||
           options_name_hosts(argv) || variables_name_hosts() || files_have(path, NULL);
}
