#include "collect/reach.h"

#include "collect/command_line.h"
#include "wire/array.h"

#include <errno.h>
#include <ifaddrs.h>
#include <limits.h>
#include <net/if.h>
#include <netdb.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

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

bool reach_configured(const char *setting)
{
    char path[PATH_MAX];
    if (!command_line_find("mpiexec", path))
        path[0] = '\0';
    return files_have(path, setting);
}

bool reach_beyond_host(char *const *argv)
{
    /* A site's wrapper of the same name may do anything, so look at what the name leads to. */
    static const char *const launchers[] = {"mpiexec.hydra", "orterun", "prterun"};
    char path[PATH_MAX];
    return !command_line_find(argv[0], path) ||
           !starts_with_any(basename(path), launchers, COUNT_OF(launchers)) ||
           options_name_hosts(argv) || variables_name_hosts() || files_have(path, NULL);
}

static bool address_text(const struct ifaddrs *interface, char text[INET6_ADDRSTRLEN])
{
    const struct sockaddr *address = interface->ifa_addr;
    if (!address || !(interface->ifa_flags & IFF_UP))
        return false;
    socklen_t size = address->sa_family == AF_INET    ? sizeof(struct sockaddr_in)
                     : address->sa_family == AF_INET6 ? sizeof(struct sockaddr_in6)
                                                      : 0;
    /* A link-local address comes with "%interface", which means nothing on another host. */
    return size && !getnameinfo(address, size, text, INET6_ADDRSTRLEN, NULL, 0, NI_NUMERICHOST) &&
           !strchr(text, '%');
}

/* Adds the addresses of one interface, or of all if `name` is NULL. Returns whether it has any. */
static bool add_addresses(const struct ifaddrs *interfaces, const char *name,
                          struct wire_contact *contact)
{
    bool found = false;
    for (const struct ifaddrs *interface = interfaces; interface; interface = interface->ifa_next) {
        char text[INET6_ADDRSTRLEN];
        if (!address_text(interface, text) ||
            (name ? strcmp(name, interface->ifa_name) != 0 && strcmp(name, text) != 0
                  : (interface->ifa_flags & IFF_LOOPBACK) != 0))
            continue;
        found = true;
        size_t known = 0;
        while (known < contact->address_count && strcmp(contact->addresses[known], text) != 0)
            known++;
        if (known == contact->address_count && known < WIRE_MAX_ADDRESSES)
            memcpy(contact->addresses[contact->address_count++], text, sizeof text);
    }
    return found;
}

bool reach_addresses(const char *wanted, struct wire_contact *contact, struct error *error)
{
    struct ifaddrs *interfaces;
    if (getifaddrs(&interfaces) != 0)
        return error_set(error, "cannot list this host's interfaces: %s", strerror(errno));
    bool found = true;
    char *names = wanted ? array_text(wanted) : NULL, *rest = names;
    if (!wanted)
        add_addresses(interfaces, NULL, contact);
    for (const char *name; found && (name = strsep(&rest, ","));)
        found = add_addresses(interfaces, name, contact) ||
                error_set(error,
                          "'%s' is no interface or address of this host that is up; "
                          "`ip -brief address` lists them",
                          name);
    free(names);
    freeifaddrs(interfaces);
    return found;
}
