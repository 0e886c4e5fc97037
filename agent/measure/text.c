#include "measure/text.h"

#include "base/array.h"

#include <stdio.h>
#include <string.h>

/* How many numbers from the first on rise by `stride`. */
static size_t run_length(const int32_t *numbers, size_t count, int32_t stride)
{
    size_t length = 1;
    while (length < count && numbers[length] - numbers[length - 1] == stride)
        length++;
    return length;
}

char *text_ranges(const int32_t *numbers, size_t count, bool strides)
{
    char *text = NULL;
    for (size_t i = 0, run; i < count; i += run) {
        run = 1;
        if (numbers[i] < 0)
            continue;
        int32_t stride = i + 1 < count ? numbers[i + 1] - numbers[i] : 0;
        if (stride == 1 || (stride > 1 && strides))
            run = run_length(numbers + i, count - i, stride);
        if (stride > 1 && run < 3)
            run = 1;

        char part[48];
        int length = sprintf(part, "%s%d", text ? "," : "", numbers[i]);
        if (run > 1)
            length += sprintf(part + length, "-%d", numbers[i + run - 1]);
        if (run > 1 && stride > 1)
            length += sprintf(part + length, ":%d", stride);
        memcpy(arraddnptr(text, length), part, (size_t)length);
    }
    arrput(text, '\0');
    return text;
}
