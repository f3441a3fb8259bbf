/* A failure, in words for the user: the file, the cause and the remedy. */
#ifndef PMUTOP_BASE_ERROR_H
#define PMUTOP_BASE_ERROR_H

#include "src/base/alloc.h"

struct error {
	char text[640];
};

PRINTF_LIKE(2, 3) void error_set(struct error *err, const char *format, ...);

/* Sets the text and gives -1, for `return fail(err, ...)`. */
#define fail(err, ...) (error_set(err, __VA_ARGS__), -1)

/* Puts "context: " before the text and gives -1. */
int fail_within(struct error *err, const char *context);

/* For a file that could not be opened: errno's text and what to do about it. Gives -1. */
int fail_to_open(struct error *err, const char *path, int error_number);

#endif
