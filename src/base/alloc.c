#include "config.h"

#include "src/base/alloc.h"

#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static void *or_abort(void *memory)
{
	if (!memory) {
		fputs("pmutop: out of memory\n", stderr);
		abort();
	}
	return memory;
}

void *alloc_zeroed(size_t count, size_t size)
{
	return or_abort(calloc(MAX(count, 1), MAX(size, 1)));
}

void *alloc_resize(void *memory, size_t count, size_t size)
{
	size_t bytes;

	if (__builtin_mul_overflow(count, size, &bytes))
		bytes = PTRDIFF_MAX;
	return or_abort(realloc(memory, MAX(bytes, 1)));
}

void *alloc_copy(const void *data, size_t size)
{
	char *copy = alloc_resize(NULL, size + 1, 1);

	if (size > 0)
		memcpy(copy, data, size);
	copy[size] = '\0';
	return copy;
}

char *alloc_string(const char *text)
{
	return alloc_copy(text, strlen(text));
}

void *alloc_grow(void *array, size_t count, size_t size)
{
	if (!array || (count & (count - 1)) == 0)
		array = alloc_resize(array, MAX(count * 2, 1), size);
	memset((char *)array + count * size, 0, size);
	return array;
}
