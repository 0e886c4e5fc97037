/* The four floating-point types of an array's elements, and conversion of single values. */
#pragma once

#include <stddef.h>
#include <stdint.h>

enum element_type { ELEMENT_F16, ELEMENT_BF16, ELEMENT_F32, ELEMENT_F64, ELEMENT_TYPES };

/* "f16" and so on, by type, then NULL. */
extern const char *const element_names[ELEMENT_TYPES + 1];

/* In bytes. The half types, f16 and bf16, are stored as uint16_t. */
static inline size_t element_size(enum element_type type)
{
    return type == ELEMENT_F64 ? 8 : type == ELEMENT_F32 ? 4 : 2;
}

/* The address of an element. Like strchr, it leaves constness to the caller. */
static inline void *element_at(enum element_type type, const void *array, size_t index)
{
    return (char *)array + index * element_size(type);
}

/* Reads an element, exactly. */
double element_get(enum element_type type, const void *array, size_t index);

/* Writes an element, rounded once: to the nearest value, and in a tie to the even one. */
void element_set(enum element_type type, void *array, size_t index, double value);
