#include "collect/symbols.h"

#include "base/array.h"
#include "base/host.h"
#include "base/text.h"
#include "launch/descendants.h"

#include <dlfcn.h>
#include <dwarf.h>
#include <elfutils/libdwfl.h>
#include <errno.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

enum { MAX_TEXT = 4096, MAX_PACKET = 5 * MAX_TEXT };

/* A file that was opened for a module, or could not be. */
struct module {
    uint64_t key;
    Dwfl_Module *value;
};

static bool has_build_id(Dwfl_Module *module, const char *expected)
{
    const unsigned char *bits;
    GElf_Addr address;
    int size = dwfl_module_build_id(module, &bits, &address);
    for (int i = 0; i < size; i++, expected += 2) {
        char digits[3];
        snprintf(digits, sizeof digits, "%02x", bits[i]);
        if (strncmp(expected, digits, 2) != 0)
            return false;
    }
    return *expected == '\0';
}

/* The file at that path here may be another than the one that the rank runs. */
static Dwfl_Module *open_module(const struct wire_site *site)
{
    static const Dwfl_Callbacks callbacks = {.find_elf = dwfl_build_id_find_elf,
                                             .find_debuginfo = dwfl_standard_find_debuginfo};
    struct stat status;
    if (stat(site->module, &status) != 0 || !S_ISREG(status.st_mode))
        return NULL;
    Dwfl *session = dwfl_begin(&callbacks);
    Dwfl_Module *module = session ? dwfl_report_elf(session, "", site->module, -1, 0, true) : NULL;
    if (module && dwfl_report_end(session, NULL, NULL) == 0 && has_build_id(module, site->build_id))
        return module;
    dwfl_end(session);
    return NULL;
}

/* Clang writes no index from addresses to units, and libdw then finds none. */
static Dwarf_Die *find_unit(Dwfl_Module *module, Dwarf_Addr address, Dwarf_Addr *bias)
{
    Dwarf_Die *unit = dwfl_module_addrdie(module, address, bias);
    if (unit && dwarf_haspc(unit, address - *bias) > 0)
        return unit;
    for (unit = NULL; (unit = dwfl_module_nextcu(module, unit, bias));)
        if (dwarf_haspc(unit, address - *bias) > 0)
            break;
    return unit;
}

static const char *text_of(Dwarf_Die *entry, unsigned name)
{
    Dwarf_Attribute attribute;
    return dwarf_formstring(dwarf_attr_integrate(entry, name, &attribute));
}

/* The innermost function, inlined or not, since that is the one whose line is shown. */
static const char *function_at(Dwarf_Die *unit, Dwarf_Addr address)
{
    Dwarf_Die *scopes = NULL;
    const char *name = NULL;
    int count = dwarf_getscopes(unit, address, &scopes);
    for (int i = 0; i < count && !name; i++) {
        int tag = dwarf_tag(&scopes[i]);
        if (tag != DW_TAG_subprogram && tag != DW_TAG_inlined_subroutine)
            continue;
        name = text_of(&scopes[i], DW_AT_linkage_name);
        if (!name || strncmp(name, "_Z", 2) != 0)
            name = text_of(&scopes[i], DW_AT_name);
    }
    free(scopes);
    return name;
}

/* "_ZN4Grid4haloEi" gives "Grid::halo". */
static const char *demangled(const char *name)
{
    static char *text;
    static char *(*demangle)(const char *, char *, size_t *, int *);
    if (strncmp(name, "_Z", 2) != 0)
        return name;
    if (!demangle)
        *(void **)&demangle = dlsym(dlopen("libstdc++.so.6", RTLD_LAZY), "__cxa_demangle");
    free(text);
    text = demangle ? demangle(name, NULL, NULL, NULL) : NULL;
    if (!text)
        return name;
    int depth = 0;
    for (char *at = strrchr(text, ')'); at && at > text; at--) {
        depth += (*at == ')') - (*at == '(');
        if (depth == 0) {
            *at = '\0';
            break;
        }
    }
    return text;
}

static void find_line(Dwarf_Die *unit, Dwarf_Addr address, struct wire_site *site)
{
    static char path[MAX_TEXT];
    Dwarf_Line *row = dwarf_getsrc_die(unit, address);
    const char *file = row ? dwarf_linesrc(row, NULL, NULL) : NULL;
    const char *folder = text_of(unit, DW_AT_comp_dir);
    int line;
    if (!file || dwarf_lineno(row, &line) != 0 || line <= 0)
        return;
    bool relative = file[0] != '/' && folder && folder[0] == '/';
    snprintf(path, sizeof path, "%s%s%s", relative ? folder : "", relative ? "/" : "", file);
    site->file = path;
    site->line = (uint32_t)line;
}

static void resolve(Dwfl_Module *module, struct wire_site *site)
{
    /* The return address may be on the next line, or in the next function. */
    Dwarf_Addr address = (Dwarf_Addr)site->offset - 1, bias;
    const char *function = NULL;
    Dwarf_Die *unit = find_unit(module, address, &bias);
    if (unit) {
        find_line(unit, address - bias, site);
        function = function_at(unit, address - bias);
    }

    /* A stripped file still has symbols, but the nearest is not always the one that contains it. */
    GElf_Off offset;
    GElf_Sym symbol;
    const char *name = dwfl_module_addrinfo(module, address, &offset, &symbol, NULL, NULL, NULL);
    if (!function && name && offset < symbol.st_size)
        function = name;
    if (function)
        site->function = function;
}

static const char *shortened(void *copies, const char *text)
{
    char ***list = copies;
    if (strlen(text) < MAX_TEXT)
        return text;
    arrput(*list, array_text(text));
    arrlast(*list)[MAX_TEXT - 1] = '\0';
    return arrlast(*list);
}

static bool send_site(int socket, const struct wire_site *site, int flags)
{
    struct wire_record record = {.kind = WIRE_SITE, .site = *site};
    char **copies = NULL;
    uint8_t *bytes = NULL;
    wire_record_map_text(&record, shortened, &copies);
    wire_record_encode(&bytes, &record);
    bool sent = send(socket, bytes, arrlenu(bytes), flags | MSG_NOSIGNAL) > 0;
    text_free_all(copies);
    arrfree(bytes);
    return sent;
}

/* Returns as recv() does. */
static ssize_t receive_site(int socket, struct wire_site *site, int flags)
{
    static uint8_t packet[MAX_PACKET];
    ssize_t size = recv(socket, packet, sizeof packet, flags);
    if (size <= 0)
        return size;
    struct wire_reader reader = wire_reader_of(packet, (size_t)size);
    struct wire_record record;
    if (!wire_record_decode(&reader, &record))
        return 0;
    *site = record.site;
    return size;
}

static _Noreturn void serve(int socket)
{
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    prctl(PR_SET_NAME, "mpitop-symbols");
    unsetenv("DEBUGINFOD_URLS"); /* or libdw would send the job's build ids to a server */
    struct module *modules = NULL;
    for (struct wire_site site; receive_site(socket, &site, 0) > 0;) {
        uint64_t key = host_hash(host_hash(0, site.module), site.build_id);
        if (hmgeti(modules, key) < 0) {
            Dwfl_Module *module = open_module(&site);
            hmput(modules, key, module);
        }
        if (hmget(modules, key))
            resolve(hmget(modules, key), &site);
        site.function = demangled(site.function);
        send_site(socket, &site, 0);
    }
    _exit(0);
}

struct symbols symbols_start(void)
{
    struct symbols symbols;
    symbols.pid = descendants_fork(&symbols.socket);
    if (symbols.pid == 0)
        serve(symbols.socket);
    return symbols;
}

void symbols_stop(struct symbols *symbols)
{
    if (symbols->socket >= 0)
        close(symbols->socket);
    if (symbols->pid > 0) {
        kill(symbols->pid, SIGKILL);
        waitpid(symbols->pid, NULL, 0);
    }
    *symbols = (struct symbols){.socket = -1};
}

bool symbols_ask(struct symbols *symbols, const struct wire_site *site)
{
    return symbols->socket >= 0 && send_site(symbols->socket, site, MSG_DONTWAIT);
}

bool symbols_answer(struct symbols *symbols, struct wire_site *site)
{
    if (symbols->socket < 0)
        return false;
    ssize_t size = receive_site(symbols->socket, site, MSG_DONTWAIT);
    if (size == 0 || (size < 0 && errno != EAGAIN && errno != EINTR))
        symbols_stop(symbols);
    return size > 0;
}
