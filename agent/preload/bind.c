/*
 * On the first call of any stub: finds the process's MPI, loads the agent that was built for it,
 * and points the stubs at the agent's wrappers. Without an agent they point at the library itself.
 * This is loaded into every process of a job, launchers and shells too, so it needs only libc.
 */
#include "calls/agent.h"
#include "preload/stubs.h"

#include <dlfcn.h>
#include <limits.h>
#include <link.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <string.h>

#define EXPORT __attribute__((visibility("default")))

enum { LONGEST_VERSION = 8192, ERROR_OTHER = 16 };

static const struct flavour {
    const char *version; /* how its MPI_Get_library_version begins */
    const char *name, *agent;
    bool shares_data; /* its handles are addresses of its variables */
} flavours[] = {
    {"MPICH Version:", "MPICH", "libmpitop-mpich.so", false},
    {"Open MPI v", "Open MPI", "libmpitop-openmpi.so", true},
};

static pthread_mutex_t lock = PTHREAD_RECURSIVE_MUTEX_INITIALIZER_NP;
static atomic_bool bound;
static const struct agent *agent;
static void *library; /* the handle of the MPI library */
static const char *library_path;
static void *real[SYMBOLS];

/* What a name would stand for without the preload. */
static void *find_next(const char *name)
{
    void *function = dlsym(RTLD_NEXT, name);
    return function || !library ? function : dlsym(library, name);
}

static bool exists(const char *name)
{
    return find_next(name) != NULL;
}

static const char *module_of(const void *address)
{
    Dl_info found;
    return address && dladdr(address, &found) ? found.dli_fname : NULL;
}

struct nth_module {
    int index;
    char path[PATH_MAX];
    unsigned long long loads;
};

static int take_nth(struct dl_phdr_info *info, size_t size, void *context)
{
    (void)size;
    struct nth_module *wanted = context;
    wanted->loads = info->dlpi_adds;
    if (wanted->index-- > 0)
        return 0;
    snprintf(wanted->path, sizeof wanted->path, "%s", info->dlpi_name);
    return 1;
}

/* Python loads MPI late and for one module only, where RTLD_NEXT does not look. */
static const void *search_modules(const char *name)
{
    struct nth_module module;
    const void *function = dlsym(RTLD_NEXT, name);
    for (int i = 1; !function && (module.index = i, dl_iterate_phdr(take_nth, &module)); i++) {
        void *handle = dlopen(module.path, RTLD_LAZY | RTLD_NOLOAD);
        function = handle ? dlsym(handle, name) : NULL;
        if (module_of(function) == module_of(stubs))
            function = NULL;
        if (handle && !function)
            dlclose(handle);
    }
    return function;
}

/* Stand-ins for MPI that run on one process have no profiling names. */
static bool find_library(void)
{
    static const char *const names[] = {"PMPI_Init", "MPI_Init"};
    static unsigned long long searched;
    struct nth_module first = {.index = 0};
    dl_iterate_phdr(take_nth, &first);
    if (first.loads == searched)
        return false;
    searched = first.loads;
    for (size_t i = 0; i < sizeof names / sizeof *names && !library_path; i++)
        library_path = module_of(search_modules(names[i]));
    library = library_path ? dlopen(library_path, RTLD_LAZY | RTLD_NOLOAD) : NULL;
    return library != NULL;
}

static void *open_beside(const char *name)
{
    char path[PATH_MAX];
    const char *own = module_of(stubs), *slash = strrchr(own, '/');
    snprintf(path, sizeof path, "%.*s%s", slash ? (int)(slash + 1 - own) : 0, own, name);
    return dlopen(path, RTLD_NOW | RTLD_LOCAL);
}

/* Tells the collector why it will see nothing of this process. */
static void decline(const char *name, const char *reason)
{
    char why[1024];
    snprintf(why, sizeof why, "its MPI library (%.120s) %.800s", name, reason);
    void *module = open_beside("libmpitop-unwatched.so");
    void (*report)(const char *why) = module ? dlsym(module, "mpitop_unwatched") : NULL;
    if (report)
        report(why);
}

/* Returns the library's flavour, or NULL, and writes its name and version. */
static const struct flavour *identify(char *name, size_t size)
{
    static char version[LONGEST_VERSION + 1];
    int length, (*get_version)(char *, int *) = real[SYMBOL_MPI_Get_library_version];
    if (!get_version || get_version(version, &length) != 0)
        snprintf(version, sizeof version, "%s", library_path);
    version[strcspn(version, ",\n")] = '\0';
    snprintf(name, size, "%.100s", version);
    /* The standard ABI has other handles than the library's own. */
    if (strstr(library_path, "mpi_abi")) {
        snprintf(name, size, "%.100s", library_path);
        return NULL;
    }
    for (size_t i = 0; i < sizeof flavours / sizeof *flavours; i++) {
        size_t prefix = strlen(flavours[i].version);
        if (strncmp(version, flavours[i].version, prefix) == 0) {
            const char *number = version + prefix + strspn(version + prefix, " \t");
            snprintf(name, size, "%s %.80s", flavours[i].name, number);
            return &flavours[i];
        }
    }
    return NULL;
}

static const struct agent *load_agent(void)
{
    static char name[128];
    const struct flavour *flavour = identify(name, sizeof name);
    if (!flavour) {
        decline(name, "is neither MPICH nor Open MPI");
        return NULL;
    }
    if (flavour->shares_data)
        dlopen(library_path, RTLD_LAZY | RTLD_NOLOAD | RTLD_GLOBAL);
    void *module = open_beside(flavour->agent);
    agent_entry *entry = module ? dlsym(module, AGENT_ENTRY) : NULL;
    if (entry)
        return entry(real, name);
    char reason[800];
    snprintf(reason, sizeof reason, "needs an agent that could not be loaded: %s", dlerror());
    decline(name, reason);
    return NULL;
}

/* For a function that the process does not have. */
static int fail(void)
{
    return ERROR_OTHER;
}

/* A stub with nothing behind it stays as it is: a library that is loaded later may bring that. */
static void aim(struct stub *stub, const void *target)
{
    if (target)
        stub->target = target;
}

/* Another profiling tool keeps its place; the agent then sees the PMPI_ calls that it makes. */
static void aim_pair(enum symbol symbol)
{
    struct stub_pair *pair = &stubs[symbol];
    const void *next = find_next(pair->mpi.name);
    bool direct = next == real[symbol] || next == dlsym(library, pair->mpi.name);
    const void *target = agent && real[symbol] ? agent->wrappers[symbol] : real[symbol];
    aim(&pair->pmpi, target);
    aim(&pair->mpi, agent && real[symbol] && direct ? target : next);
}

static bool bind_stubs(void)
{
    if (bound)
        return true;
    pthread_mutex_lock(&lock);
    if (!library && find_library()) {
        for (int symbol = 0; symbol < SYMBOLS; symbol++)
            real[symbol] = find_next(stubs[symbol].pmpi.name);
        agent = load_agent();
        for (int symbol = 0; symbol < SYMBOLS; symbol++)
            aim_pair(symbol);
        stubs_hide_missing(exists);
        dlerror();
        bound = true;
    }
    pthread_mutex_unlock(&lock);
    return bound;
}

const void *stubs_resolve(struct stub *stub)
{
    if (bind_stubs() && stub->target != stubs_first_call)
        return stub->target;
    const void *late = search_modules(stub->name);
    dlerror();
    if (bound)
        aim(stub, late);
    return late ? late : (const void *)fail;
}

__attribute__((constructor)) static void hide_missing_functions(void)
{
    stubs_hide_missing(exists);
    dlerror();
}

EXPORT const char *__asan_default_options(void);
EXPORT void mpitop_region_begin(const char *name);
EXPORT void mpitop_region_end(const char *name);

/* A program built with AddressSanitizer would refuse to run behind any preload. */
const char *__asan_default_options(void)
{
    return "verify_asan_link_order=0";
}

void mpitop_region_begin(const char *name)
{
    if (bind_stubs() && agent)
        agent->region_begin(name);
}

void mpitop_region_end(const char *name)
{
    if (bound && agent)
        agent->region_end(name);
}
