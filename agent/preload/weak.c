/*
 * Programs such as mpi4py ask whether their MPI has a function by testing a weak reference to it.
 * The stubs would answer yes to all, so references to stubs with nothing behind them are cleared.
 */
#include "preload/stubs.h"

#include <link.h>
#include <stdint.h>
#include <sys/mman.h>
#include <unistd.h>

enum { MOST_REFERENCES = 2 * SYMBOLS };

struct reference {
    uintptr_t *address;
    const char *name;
    bool read_only;
};

struct search {
    size_t count;
    struct reference references[MOST_REFERENCES];
};

struct module {
    const ElfW(Sym) * symbols;
    const char *names;
    const ElfW(Rela) * relocations;
    size_t first, end;          /* the relocations that name a symbol */
    uintptr_t sealed, unsealed; /* the pages that became read-only after loading */
};

static uintptr_t page_of(uintptr_t address)
{
    return address & -(uintptr_t)getpagesize();
}

static void read_dynamic(struct module *module, const ElfW(Dyn) * entry, uintptr_t bias)
{
    for (; entry->d_tag != DT_NULL; entry++) {
        /* The loader adds the bias to these, unless it cannot write to them. */
        uintptr_t address = entry->d_un.d_ptr < bias ? entry->d_un.d_ptr + bias : entry->d_un.d_ptr;
        if (entry->d_tag == DT_SYMTAB)
            module->symbols = (const void *)address;
        else if (entry->d_tag == DT_STRTAB)
            module->names = (const char *)address;
        else if (entry->d_tag == DT_RELA)
            module->relocations = (const void *)address;
        else if (entry->d_tag == DT_RELASZ)
            module->end = entry->d_un.d_val / sizeof *module->relocations;
        else if (entry->d_tag == DT_RELACOUNT)
            module->first = entry->d_un.d_val;
    }
}

static struct module read_module(const struct dl_phdr_info *info)
{
    struct module module = {0};
    for (const ElfW(Phdr) *part = info->dlpi_phdr; part < info->dlpi_phdr + info->dlpi_phnum;
         part++) {
        uintptr_t start = info->dlpi_addr + part->p_vaddr;
        if (part->p_type == PT_DYNAMIC) {
            read_dynamic(&module, (const void *)start, info->dlpi_addr);
        } else if (part->p_type == PT_GNU_RELRO) {
            module.sealed = page_of(start);
            module.unsealed = page_of(start + part->p_memsz);
        }
    }
    return module;
}

static bool is_stub(uintptr_t address)
{
    return address >= (uintptr_t)stubs[0].mpi.code &&
           address <= (uintptr_t)stubs[SYMBOLS - 1].pmpi.code;
}

static int search_module(struct dl_phdr_info *info, size_t size, void *context)
{
    (void)size;
    struct search *search = context;
    struct module module = read_module(info);
    if (!module.symbols || !module.names || !module.relocations)
        return 0;
    for (size_t i = module.first; i < module.end && search->count < MOST_REFERENCES; i++) {
        const ElfW(Sym) *symbol = &module.symbols[ELF64_R_SYM(module.relocations[i].r_info)];
        uintptr_t at = info->dlpi_addr + module.relocations[i].r_offset;
        if (ELF64_ST_BIND(symbol->st_info) == STB_WEAK && symbol->st_shndx == SHN_UNDEF &&
            at % sizeof at == 0 && is_stub(*(uintptr_t *)at))
            search->references[search->count++] =
                (struct reference){(uintptr_t *)at, module.names + symbol->st_name,
                                   at >= module.sealed && at < module.unsealed};
    }
    return 0;
}

static void clear(const struct reference *reference)
{
    void *page = (void *)page_of((uintptr_t)reference->address);
    if (reference->read_only && mprotect(page, 1, PROT_READ | PROT_WRITE) != 0)
        return;
    *reference->address = 0;
    if (reference->read_only)
        mprotect(page, 1, PROT_READ);
}

void stubs_hide_missing(bool (*exists)(const char *name))
{
    /* Symbols are looked up afterwards, since the loader takes its two locks in the other order. */
    static struct search search;
    search.count = 0;
    dl_iterate_phdr(search_module, &search);
    for (size_t i = 0; i < search.count; i++)
        if (!exists(search.references[i].name))
            clear(&search.references[i]);
}
