#include "course/lab_folder.h"

#include "base/array.h"
#include "base/path.h"
#include "base/text.h"
#include "launch/command_line.h"
#include "launch/tool.h"

#include <errno.h>
#include <fnmatch.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum { BUILD_SECONDS = 120, MAX_FILE_BYTES = 64 << 20 };

/* Call sites need -g, and calls that return to their callers. yield.c needs the rest. */
#define BUILD_FLAGS "-O2 -g -Wall -fno-optimize-sibling-calls -D_GNU_SOURCE"
#define LINK_FLAGS  "-rdynamic -ldl -lm"

static bool is_called(const char *path, const char *pattern)
{
    return fnmatch(pattern, basename(path), FNM_CASEFOLD) == 0;
}

static bool listed(char *const *files, const char *name)
{
    for (size_t i = 0; i < arrlenu(files); i++)
        if (strcmp(basename(files[i]), name) == 0)
            return true;
    return false;
}

static bool is_for_students(const char *path)
{
    static const char *const withheld[] = {"*~", LAB_FILE, "*solution*", "*answer*"};
    for (size_t i = 0; i < COUNT_OF(withheld); i++)
        if (is_called(path, withheld[i]))
            return false;
    return path_is_file(path, F_OK);
}

static void add_files(char ***files, const char *folder, bool with_course)
{
    char **paths = NULL;
    path_list(&paths, folder, "*");
    for (size_t i = 0; i < arrlenu(paths); i++)
        if (is_for_students(paths[i]) && !listed(*files, basename(paths[i])) &&
            (with_course || !is_called(paths[i], "course.[ch]")))
            arrput(*files, array_text(paths[i]));
    text_free_all(paths);
}

/* An exercise that is a whole program gets no course.c, whose names might clash with its own. */
static char **list_files(const struct lab_folder *folder)
{
    char **files = NULL;
    add_files(&files, folder->lab->folder, true);
    add_files(&files, folder->shared, listed(files, "main.c"));
    return files;
}

static char **build_command(const struct lab_folder *folder)
{
    char **argv = NULL;
    arrput(argv, array_text(folder->compiler));
    text_add_words(&argv, BUILD_FLAGS);
    char **files = list_files(folder);
    for (size_t i = 0; i < arrlenu(files); i++)
        if (is_called(files[i], "*.c"))
            arrput(argv, array_text(basename(files[i])));
    text_free_all(files);
    text_add_words(&argv, folder->lab->flags);
    text_add_words(&argv, LINK_FLAGS " -o");
    arrput(argv, array_text(folder->lab->name));
    arrput(argv, NULL);
    return argv;
}

char *lab_folder_build_line(const struct lab_folder *folder)
{
    char **argv = build_command(folder), *line = command_line_quoted(argv);
    text_free_all(argv);
    return line;
}

bool lab_folder_build(const struct lab_folder *folder, char **messages)
{
    char **argv = build_command(folder);
    bool built = tool_run((const char *const *)argv, folder->path, BUILD_SECONDS, messages);
    text_free_all(argv);
    return built;
}

/* A file that could not be written whole is removed, or it would be kept the next time. */
static bool create(const struct lab_folder *folder, const char *name, const char *bytes,
                   size_t size, char ***kept, struct error *error)
{
    char *path = path_join(folder->path, name, "");
    FILE *out = fopen(path, "wxe");
    bool taken = !out && errno == EEXIST;
    bool written = out && fwrite(bytes, 1, size, out) == size;
    written &= out && fclose(out) == 0;
    if (taken)
        arrput(*kept, array_text(name));
    else if (!written)
        error_write(error, "cannot write %s: %s", path, strerror(errno));
    if (out && !written)
        unlink(path);
    free(path);
    return taken || written;
}

static bool copy(const struct lab_folder *folder, const char *name, const char *source,
                 char ***kept, struct error *error)
{
    struct stat status;
    if (stat(source, &status) == 0 && (!S_ISREG(status.st_mode) || status.st_size > MAX_FILE_BYTES))
        return error_set(error, "%s is no plain file of at most %d MiB", source,
                         MAX_FILE_BYTES >> 20);
    FILE *in = fopen(source, "re");
    if (!in)
        return error_set(error, "cannot read %s: %s", source, strerror(errno));
    char *bytes = array_resize(NULL, (size_t)status.st_size + 1);
    size_t size = fread(bytes, 1, (size_t)status.st_size, in);
    bool copied = ferror(in) ? error_set(error, "cannot read %s: %s", source, strerror(errno))
                             : create(folder, name, bytes, size, kept, error);
    fclose(in);
    free(bytes);
    return copied;
}

static bool write_makefile(const struct lab_folder *folder, char ***kept, struct error *error)
{
    char *line = lab_folder_build_line(folder), *text = NULL;
    size_t size = 0;
    FILE *out = open_memstream(&text, &size);
    if (out) {
        fprintf(out, "%s: $(wildcard *.c *.h)\n\t", folder->lab->name);
        for (const char *at = line; *at; at++)
            fprintf(out, "%s%c", *at == '$' ? "$" : "", *at);
        fputc('\n', out);
    }
    bool written = out && fclose(out) == 0 ? create(folder, "Makefile", text, size, kept, error)
                                           : error_set(error, "out of memory");
    free(text);
    free(line);
    return written;
}

bool lab_folder_lay_out(const struct lab_folder *folder, const char *exercise, char ***kept,
                        struct error *error)
{
    char **files = list_files(folder);
    bool done = true;
    for (size_t i = 0; i < arrlenu(files) && done; i++) {
        const char *name = basename(files[i]);
        done =
            copy(folder, name, strcmp(name, LAB_EXERCISE) == 0 ? exercise : files[i], kept, error);
    }
    done = done && (listed(files, "Makefile") || write_makefile(folder, kept, error));
    text_free_all(files);
    return done;
}
