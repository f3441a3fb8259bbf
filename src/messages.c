#include "config.h"

#include "src/messages.h"

#include "src/base/text.h"

#include <stdio.h>

void message_add(struct buffer *lines, const char *label, const char *text)
{
	buffer_add_text(lines, "pmutop: ");
	if (label) {
		text_add_escaped(lines, label, strlen(label));
		buffer_add_text(lines, ": ");
	}
	text_add_escaped(lines, text, strlen(text));
	buffer_add_char(lines, '\n');
}

void message_flush(struct buffer *lines)
{
	if (lines->size > 0)
		fwrite(lines->data, 1, lines->size, stderr);
	lines->size = 0;
}

void message_print(const char *label, const char *text)
{
	struct buffer line = { 0 };

	message_add(&line, label, text);
	message_flush(&line);
	buffer_free(&line);
}
