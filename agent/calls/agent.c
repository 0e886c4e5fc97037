#include "calls/agent.h"

#include "calls/call.h"
#include "measure/meter.h"
#include "measure/process.h"
#include "stream/sender.h"

#include <string.h>

/* Only their addresses are needed here, which the preload's stubs jump to. */
#define DECLARATION(symbol, ...)       INTERNAL const char code_of_##symbol[] __asm__("wrap_" #symbol);
#define DECLARATIONS(name, forms, ...) FORMS_##forms(DECLARATION, name, __VA_ARGS__)
#define ADDRESS(symbol, ...)           code_of_##symbol,
#define ADDRESSES(name, forms, ...)    FORMS_##forms(ADDRESS, name, __VA_ARGS__)

ALL_ROWS(DECLARATIONS)

/* All forms of a function count as one type, which has the name of the first. */
#define NAME(symbol, name, ...) {TYPE_##name, #symbol},
#define NAMES(name, forms, ...) FORMS_##forms(NAME, name, __VA_ARGS__)

static const struct {
    enum type type;
    const char *name;
} symbols[SYMBOLS] = {ALL_ROWS(NAMES)};

static const struct agent agent = {meter_begin_region, meter_end_region, {ALL_ROWS(ADDRESSES)}};

void *calls_real[SYMBOLS];

__attribute__((visibility("default"))) agent_entry mpitop_agent;

const struct agent *mpitop_agent(void *const real[SYMBOLS], const char *library)
{
    if (!sender_contact())
        return NULL;
    memcpy(calls_real, real, sizeof calls_real);
    static const char *type_names[TYPES];
    for (int symbol = SYMBOLS - 1; symbol >= 0; symbol--)
        type_names[symbols[symbol].type] = symbols[symbol].name;
    process.types = type_names;
    process.type_count = TYPES;
    process.library = library;
    return &agent;
}
