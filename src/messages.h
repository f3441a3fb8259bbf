/* Words for the user on standard error. */
#ifndef PMUTOP_MESSAGES_H
#define PMUTOP_MESSAGES_H

#include "src/base/buffer.h"

/* Appends "pmutop: label: text", with control bytes escaped. `label` may be NULL. */
void message_add(struct buffer *lines, const char *label, const char *text);
/* Writes the lines and empties the buffer. */
void message_flush(struct buffer *lines);
void message_print(const char *label, const char *text);

#endif
