/* The Trace Event format: one JSON object for each event, with times in microseconds. */
#include "export/perfetto_encoding.h"

#include "base/array.h"
#include "report/json.h"

#include <ctype.h>
#include <inttypes.h>

struct encoder {
    FILE *out;
    bool begun;
    struct {
        const char *key;
        char *value;
    } * strings; /* by the address of their texts */
};

static const char *quoted(struct encoder *encoder, const char *text)
{
    char *string = hmget(encoder->strings, text);
    if (!string) {
        json_t *value = json_of_text(text);
        string = json_dumps(value, JSON_ENCODE_ANY);
        json_decref(value);
        hmput(encoder->strings, text, string);
    }
    return string;
}

static void *open_encoder(FILE *out)
{
    struct encoder *encoder = array_zeroed(1, sizeof *encoder);
    encoder->out = out;
    fputs("{\"displayTimeUnit\":\"ns\",\"traceEvents\":[", out);
    return encoder;
}

static void begin_event(struct encoder *encoder, char phase, const struct perfetto_track *track)
{
    fprintf(encoder->out, "%s\n{\"ph\":\"%c\",\"pid\":%" PRIu32, encoder->begun ? "," : "", phase,
            track->process);
    if (track->kind == PERFETTO_THREAD)
        fprintf(encoder->out, ",\"tid\":%" PRIu32, track->id);
    if (track->kind == PERFETTO_GLOBAL)
        fprintf(encoder->out, ",\"id2\":{\"global\":\"%" PRIu32 "\"}", track->id);
    encoder->begun = true;
}

static void put_track(void *context, const struct perfetto_track *track)
{
    struct encoder *encoder = context;
    if (track->kind != PERFETTO_PROCESS && track->kind != PERFETTO_THREAD)
        return;
    begin_event(encoder, 'M', track);
    fprintf(encoder->out, ",\"name\":\"%s_name\",\"args\":{\"name\":%s}}",
            track->kind == PERFETTO_THREAD ? "thread" : "process", quoted(encoder, track->name));
}

static void put_arguments(struct encoder *encoder, const struct perfetto_mark *mark)
{
    for (size_t i = 0; i < mark->argument_count; i++) {
        const struct perfetto_argument *argument = &mark->arguments[i];
        fprintf(encoder->out, "%s\"%s\":", i ? "," : ",\"args\":{", argument->name);
        if (argument->text)
            fputs(quoted(encoder, argument->text), encoder->out);
        else
            fprintf(encoder->out, "%" PRId64, argument->number);
    }
    if (mark->argument_count)
        fputc('}', encoder->out);
}

static void put_mark(void *context, const struct perfetto_mark *mark)
{
    /* Arrows bind only to slices here, so an instant is a slice of no length. */
    static const char phases[] = {[PERFETTO_BEGIN] = 'B',
                                  [PERFETTO_END] = 'E',
                                  [PERFETTO_INSTANT] = 'X',
                                  [PERFETTO_VALUE] = 'C'};
    struct encoder *encoder = context;
    FILE *out = encoder->out;
    char phase = phases[mark->type];
    begin_event(encoder, mark->track.kind == PERFETTO_GLOBAL ? (char)tolower(phase) : phase,
                &mark->track);
    fprintf(out, ",\"ts\":%" PRId64 ".%03d", mark->time / 1000, (int)(mark->time % 1000));
    if (mark->name)
        fprintf(out, ",\"name\":%s,\"cat\":%s", quoted(encoder, mark->name),
                quoted(encoder, mark->category));
    if (mark->type == PERFETTO_INSTANT)
        fputs(",\"dur\":0", out);
    if (mark->type == PERFETTO_VALUE)
        fprintf(out, ",\"name\":%s,\"args\":{\"\":%.9g}", quoted(encoder, mark->track.name),
                mark->value);
    if (mark->arrow)
        fprintf(out, ",\"bind_id\":\"0x%" PRIx64 "\",\"flow_%s\":true", mark->arrow,
                mark->arrow_ends ? "in" : "out");
    put_arguments(encoder, mark);
    fputc('}', out);
}

static void close_encoder(void *context)
{
    struct encoder *encoder = context;
    fputs("\n]}\n", encoder->out);
    for (ptrdiff_t i = 0; i < hmlen(encoder->strings); i++)
        free(encoder->strings[i].value);
    hmfree(encoder->strings);
    free(encoder);
}

const struct perfetto_encoding perfetto_json = {open_encoder, put_track, put_mark, close_encoder};
