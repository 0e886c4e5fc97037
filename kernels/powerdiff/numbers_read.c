#include "powerdiff/numbers.h"

bool numbers_read(const char *path, enum element_type type, struct numbers *numbers,
                  struct failure *failure)
{
    (void)type, (void)numbers;
    return failure_set(failure, "cannot read %s: number files are not supported yet", path);
}
