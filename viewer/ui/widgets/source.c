#include "ui/widgets/source.h"

#include "base/text.h"
#include "profile/transcript.h"

#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum { MAX_BYTES = 64 << 20, CONTEXT = 40 };

/* The path comes from a recording, so it may name a pipe or a device: those are never opened. */
static FILE *open_source(const struct wire_job *job, const char *file, struct stat *status)
{
    char path[4096];
    snprintf(path, sizeof path, "%s/%s", job->directory, file);
    const char *places[] = {file[0] == '/' ? file : path, file};
    for (size_t i = 0; i < COUNT_OF(places); i++)
        if (stat(places[i], status) == 0 && S_ISREG(status->st_mode) && status->st_size > 0 &&
            status->st_size <= MAX_BYTES)
            return fopen(places[i], "re");
    return NULL;
}

bool source_exists(const struct catalog *catalog, uint32_t id)
{
    const struct wire_site *site = catalog_site(catalog, id);
    FILE *file = site->line ? open_source(&catalog->job, site->file, &(struct stat){0}) : NULL;
    return file && fclose(file) == 0;
}

static void read_source(struct source *source, const struct catalog *catalog, uint32_t id)
{
    const struct wire_site *site = catalog_site(catalog, id);
    text_free_all(source->lines);
    *source = (struct source){id, site->line, site->line > CONTEXT ? site->line - CONTEXT : 1, NULL,
                              false};
    struct stat status;
    FILE *file = site->line ? open_source(&catalog->job, site->file, &status) : NULL;
    if (!file)
        return;
    source->newer = status.st_mtime > catalog->job.started / SECOND;
    char *raw = NULL, text[TRANSCRIPT_LINE_SIZE + 1];
    size_t room = 0;
    ssize_t size;
    for (uint32_t number = 1;
         arrlen(source->lines) <= 2 * CONTEXT && (size = getline(&raw, &room, file)) > 0; number++)
        if (number >= source->first) {
            transcript_lay_out(raw, (size_t)size - (raw[size - 1] == '\n'), text);
            arrput(source->lines, array_text(text));
        }
    free(raw);
    fclose(file);
}

static void draw_lines(struct canvas *canvas, struct rect area, const struct source *source)
{
    int count = (int)arrlen(source->lines), at = (int)(source->line - source->first);
    int top = CLAMP(at - area.height / 2, 0, count - area.height),
        end = MIN(count, top + area.height);
    size_t indent = SIZE_MAX;
    for (int i = top; i < end; i++)
        if (source->lines[i][strspn(source->lines[i], " ")])
            indent = MIN(indent, strspn(source->lines[i], " "));
    for (int i = top; i < end; i++) {
        struct pen pen = pen_at(canvas, area, i - top);
        pen_print(&pen, i == at ? ROLE_ACCENT : ROLE_DIM, "%s%4u  ", i == at ? "▶" : " ",
                  source->first + (uint32_t)i);
        pen_text(&pen, i == at ? ROLE_STRONG : ROLE_TEXT,
                 source->lines[i] + MIN(indent, strlen(source->lines[i])));
    }
}

void source_draw(struct panel *panel, struct source *source, const struct catalog *catalog,
                 uint32_t id)
{
    const struct wire_site *site = catalog_site(catalog, id);
    if (source->site != id || source->line != site->line)
        read_source(source, catalog, id);
    char text[DIMENSION_LABEL_SIZE];
    panel_title(panel, id >= WIRE_FIRST_ID ? dimension_label(catalog, DIMENSION_SITE, id, text)
                                           : "Source");
    if (source->newer)
        panel_footnote(panel, "the file is newer than the run");
    snprintf(text, sizeof text, "%.400s is not on this machine.", site->file);
    if (source->line - source->first < arrlenu(source->lines))
        draw_lines(panel->surface->canvas, panel->inside, source);
    else
        panel_empty(panel,
                    site->line ? text : "No source line is known. Build with -g to get one.");
}
