/*
 * The firmware's functions and variables. As a setting they are text, a line each:
 * hexadecimal address, hexadecimal size, F (function) or O (other), name.
 */
#ifndef PMUTOP_BASE_SYMBOLS_H
#define PMUTOP_BASE_SYMBOLS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct symbol {
	const char *name;
	uint32_t address; /* of a function: without the Thumb bit */
	uint32_t size;
	bool is_function;
};

/* Sorted by address. A zeroed struct is empty. */
struct symbols {
	struct symbol *items;
	size_t count;
	char *names;
};

/* `text` may be NULL. Lines that do not fit the form are skipped. */
void symbols_parse(struct symbols *symbols, const char *text);
/* Also finds a function's static variable, which the compiler calls `name.N`. */
const struct symbol *symbols_find(const struct symbols *symbols, const char *name);
/* The symbol whose extent holds the address, or NULL. */
const struct symbol *symbols_at(const struct symbols *symbols, uint32_t address);
void symbols_free(struct symbols *symbols);

#endif
