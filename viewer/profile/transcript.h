/*
 * What the job has printed, as lines. They are read from the recording when
 * they are needed, so the size of the output costs neither time nor memory.
 */
#pragma once

#include "store/recording.h"

enum transcript_purpose { TRANSCRIPT_SEARCH, TRANSCRIPT_FILTER, TRANSCRIPT_PURPOSES };

/* Set the recording, which is borrowed, and leave the rest zero. */
struct transcript {
    struct recording *recording;
    size_t index; /* 1 + that of the piece last used, and a copy of it */
    struct recording_output output;
    uint8_t *bytes;
    struct transcript_matches {
        char *text;
        uint64_t *positions;
        uint64_t last; /* the start of the last line that was looked at, which may have grown */
    } matches[TRANSCRIPT_PURPOSES];
};

void transcript_free(struct transcript *transcript);

/* A position is 0 at the start, and grows. Lines past TRANSCRIPT_LINE_SIZE are cut into several. */
enum { TRANSCRIPT_LINE_SIZE = 2048 };

struct transcript_line {
    char text[TRANSCRIPT_LINE_SIZE + 1]; /* without escape sequences */
    int64_t time;
    bool error; /* it began on stderr */
};

/* Of what had arrived by a time. The end of the run has all that came after the last sample. */
uint64_t transcript_end(struct transcript *transcript, int64_t time);

/* Reads the line at a position, and moves that to the next. Returns false at the end. */
bool transcript_read(struct transcript *transcript, uint64_t *position, uint64_t end,
                     struct transcript_line *line);

/* The start of the line that is `lines` before a position, or of the first. */
uint64_t transcript_before(struct transcript *transcript, uint64_t position, int lines);

/*
 * The positions of the lines that hold a text, ascending, as a stb_ds array that may reach past
 * `end`. It is kept for each purpose, so that a longer text or more output costs only the
 * difference.
 */
const uint64_t *transcript_find(struct transcript *transcript, enum transcript_purpose purpose,
                                const char *text, uint64_t end);

/* A line as a terminal would leave it: tabs are spaces, and a progress bar is its last state. */
void transcript_lay_out(const char *raw, size_t size, char text[TRANSCRIPT_LINE_SIZE + 1]);

/* Remembers an escape sequence that spans two pieces of output. All zero to start with. */
struct transcript_filter {
    int state;
    unsigned char last;
};

/* Drops escape sequences and all controls but \t, \n and \r, in place. Returns the new size. */
size_t transcript_strip(struct transcript_filter *filter, char *bytes, size_t size);
