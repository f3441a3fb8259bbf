#include "config.h"

#include "src/firmware/scvd/lexer.h"

#include "src/base/bytes.h"
#include "src/base/number.h"
#include "src/base/text.h"

#define DIGITS "0123456789"
#define NAME_CHARACTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ_" DIGITS

static const char *skip_blanks(const char **cursor)
{
	while (**cursor == ' ' || (**cursor >= '\t' && **cursor <= '\r'))
		++*cursor;
	return *cursor;
}

static bool is_digit(char character)
{
	return character >= '0' && character <= '9';
}

bool scvd_take(const char **cursor, const char *punctuation)
{
	if (!text_starts_with(skip_blanks(cursor), punctuation))
		return false;
	*cursor += strlen(punctuation);
	return true;
}

bool scvd_take_end(const char **cursor)
{
	return *skip_blanks(cursor) == '\0';
}

bool scvd_take_name(const char **cursor, char name[LEXER_NAME_SIZE])
{
	const size_t length = strspn(skip_blanks(cursor), NAME_CHARACTERS);

	if (length == 0 || length >= LEXER_NAME_SIZE || is_digit(**cursor))
		return false;
	memcpy(name, *cursor, length);
	name[length] = '\0';
	*cursor += length;
	return true;
}

/* One character between quotes, which must not be the NUL. */
static char take_character(const char **cursor)
{
	const char character = *(*cursor)++;

	if (character != '\\' || **cursor == '\0')
		return character;
	const char escaped = *(*cursor)++;

	switch (escaped) {
	case '0':
		return '\0';
	case 'n':
		return '\n';
	case 'r':
		return '\r';
	case 't':
		return '\t';
	default:
		return escaped;
	}
}

/* The three scan functions give the end of the constant, or NULL. */
static const char *scan_character(const char *at, struct value *number)
{
	if (*++at == '\0')
		return NULL;
	*number = scvd_literal((uint8_t)take_character(&at));
	return *at == '\'' ? at + 1 : NULL;
}

static const char *scan_real(const char *at, struct value *number)
{
	char digits[NUMBER_ROOM] = "";
	size_t length = strspn(at, DIGITS ".");

	if (at[length] == 'e' || at[length] == 'E') {
		length += at[length + 1] == '+' || at[length + 1] == '-' ? 2 : 1;
		length += strspn(at + length, DIGITS);
	}
	if (length >= sizeof(digits))
		return NULL;
	memcpy(digits, at, length);
	*number = (struct value){ .type = SCALAR_DOUBLE };
	if (!number_parse_quantity(digits, "", &number->real))
		return NULL;
	if (at[length] != 'f' && at[length] != 'F')
		return at + length;
	scvd_value_cast(number, SCALAR_FLOAT);
	return at + length + 1;
}

static const char *scan_integer(const char *at, struct value *number)
{
	int base = at[0] == '0' ? 8 : 10;
	uint64_t sum = 0;
	unsigned longs = 0;
	bool is_unsigned = false;

	if (at[0] == '0' && (at[1] == 'x' || at[1] == 'X') && hex_digit(at[2]) >= 0) {
		base = 16;
		at += 2;
	}
	for (int digit; (digit = hex_digit(*at)) >= 0 && digit < base; at++)
		if (__builtin_mul_overflow(sum, (unsigned)base, &sum) ||
		    __builtin_add_overflow(sum, (unsigned)digit, &sum))
			return NULL;
	for (; *at && strchr("uUlL", *at); at++) {
		is_unsigned |= *at == 'u' || *at == 'U';
		longs += *at == 'l' || *at == 'L';
	}
	*number = scvd_literal(sum);
	if (longs > 1)
		number->type = MAX(number->type, SCALAR_INT64);
	if (is_unsigned)
		number->type = number->type >= SCALAR_INT64 ? SCALAR_UINT64 : SCALAR_UINT32;
	return at;
}

bool scvd_take_number(const char **cursor, struct value *number)
{
	const char *at = skip_blanks(cursor), *end = NULL;

	if (*at == '\'') {
		end = scan_character(at, number);
	} else if (is_digit(at[0]) || (at[0] == '.' && is_digit(at[1]))) {
		const char next = at[strspn(at, DIGITS)];
		const bool is_real = next == '.' || next == 'e' || next == 'E';

		end = is_real ? scan_real(at, number) : scan_integer(at, number);
	}
	if (end)
		*cursor = end;
	return end != NULL;
}

bool scvd_take_string(const char **cursor, char **text)
{
	const char *at = skip_blanks(cursor);
	struct buffer content = { 0 };

	if (*at++ != '"')
		return false;
	while (*at && *at != '"')
		buffer_add_char(&content, take_character(&at));
	if (*at) {
		*text = alloc_copy(content.data, content.size);
		*cursor = at + 1;
	}
	buffer_free(&content);
	return *at != '\0';
}
