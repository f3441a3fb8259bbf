/* The words of an SCVD expression. */
#ifndef PMUTOP_FIRMWARE_SCVD_LEXER_H
#define PMUTOP_FIRMWARE_SCVD_LEXER_H

#include "src/firmware/scvd/value.h"

#define LEXER_NAME_SIZE 128 /* with the NUL */

/* Each skips blanks. If its kind of word follows, it moves *cursor past it and gives true. */
bool scvd_take(const char **cursor, const char *punctuation);
bool scvd_take_name(const char **cursor, char name[LEXER_NAME_SIZE]);
bool scvd_take_number(const char **cursor, struct value *number); /* also 'c' */
bool scvd_take_string(const char **cursor, char **text);          /* the caller frees the text */
bool scvd_take_end(const char **cursor);

#endif
