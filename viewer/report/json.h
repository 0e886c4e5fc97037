/* Reports as JSON. Labels are strings, times are seconds, and what is unknown is null. */
#pragma once

#include "report/report.h"

#include <jansson.h>
#include <stdio.h>

/* New references. Text is cleaned first, as Jansson takes only UTF-8; NULL is null. */
json_t *json_of_text(const char *text);
json_t *json_of_number(double number);
json_t *json_of_time(double nanoseconds);
json_t *json_of_efficiency(const struct efficiency *efficiency);

/* A stb_ds array of texts. The second takes it over. */
json_t *json_of_list(char *const *texts);
json_t *json_of_texts(char **texts);

/* Writes a document and releases it. */
void json_write(FILE *out, json_t *document);

/* `report` is NULL for the tables of a statistics file, which says nothing else of its run. */
void json_write_report(FILE *out, const struct report *report, const struct table *tables,
                       size_t count);
