/* Functions that are only timed. */
#include "calls/wrap.h"

__attribute__((flatten, noinline)) STEP bool begin(struct call *call, enum type type,
                                                   struct caller caller, const char *name)
{
    if (!call_begin(call, type, WIRE_KIND_MANAGEMENT, caller, name))
        return false;
    call_forward(call);
    return true;
}

__attribute__((flatten, noinline)) STEP int end(struct call *call, int code)
{
    call_return(call, code);
    return call_end(call);
}

// clang-format off
#define TIMER(symbol, name, style, ...) \
    int wrap_##symbol(EACH(AS_PARAMETER, __VA_ARGS__)); \
    int wrap_##symbol(EACH(AS_PARAMETER, __VA_ARGS__)) \
    { \
        struct call call; \
        bool counts = begin(&call, TYPE_##name, CALLER, #name); \
        __typeof__(wrap_##symbol) *real = calls_real[SYMBOL_##symbol]; \
        int code = GUARDED(counts, real(__VA_ARGS__)); \
        return counts ? end(&call, code) : code; \
    }

#define TIME(name, forms, parameters) EXPAND(FORMS_##forms, TIMER, name, WORDS_##parameters)
#define TIME_FORTRAN(name, forms, stem, parameters) \
    EXPAND(FORMS_##forms, TIMER, name, stem, WORDS_##parameters)
// clang-format on

LOCAL_FUNCTIONS(TIME)
FORTRAN_FUNCTIONS(TIME_FORTRAN)
