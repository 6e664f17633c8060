/* The trace's text: lines of fields, buffered, and formatted without printf, which would cost more than the run. */
#pragma once

#include <stdint.h>

/* Failing to open or to write the file ends the run. */
void trace_open(const char* path);
void trace_close(void);

void trace_raw(const char* text);
/* A line is an event's number, then fields, each after a space. */
void trace_line(char event);
void trace_integer(int64_t value);
/* A letter and a number, as one field. */
void trace_alias(char letter, uint64_t number);
void trace_time(double seconds);
/* Quoted. Paje has no escapes, so quotes and control characters are replaced, as are the commas at which the users of
 * pj_dump split its lines. */
void trace_text(const char* text);
void trace_end_line(void);
