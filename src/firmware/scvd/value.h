/* The values of SCVD expressions, and the operators on them. */
#ifndef PMUTOP_FIRMWARE_SCVD_VALUE_H
#define PMUTOP_FIRMWARE_SCVD_VALUE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* The numbers are in the order of C's conversions: of two, the later one wins. */
enum scalar {
	SCALAR_NONE, /* no number: a string, or a type that is not known */
	SCALAR_INT8,
	SCALAR_UINT8,
	SCALAR_INT16,
	SCALAR_UINT16,
	SCALAR_INT32,
	SCALAR_UINT32,
	SCALAR_INT64,
	SCALAR_UINT64,
	SCALAR_FLOAT,
	SCALAR_DOUBLE,
};

enum operation {
	OP_MULTIPLY,
	OP_DIVIDE,
	OP_REMAINDER,
	OP_ADD,
	OP_SUBTRACT,
	OP_SHIFT_LEFT,
	OP_SHIFT_RIGHT,
	OP_BIT_AND,
	OP_BIT_XOR,
	OP_BIT_OR,
	OP_LESS,
	OP_LESS_EQUAL,
	OP_GREATER,
	OP_GREATER_EQUAL,
	OP_EQUAL,
	OP_NOT_EQUAL,
	OP_AND,
	OP_OR,
};

struct value {
	enum scalar type;
	bool is_array; /* the number is its first element */
	union {
		uint64_t bits; /* of a signed type: sign-extended */
		double real;
	};
	/* Borrowed: a string, or the payload from where the number was read. NULL if computed. */
	const uint8_t *bytes;
	size_t size;
};

enum scalar scvd_scalar_named(const char *name);
size_t scvd_scalar_size(enum scalar type); /* bytes */

static inline bool scalar_is_real(enum scalar type)
{
	return type >= SCALAR_FLOAT;
}

/* Cuts `bits` to the width of an integer type. */
struct value scvd_integer(enum scalar type, uint64_t bits);
/* In the first of int32_t, uint32_t, int64_t and uint64_t that holds it. */
struct value scvd_literal(uint64_t number);
struct value scvd_value_load(enum scalar type, const uint8_t *bytes, bool is_big_endian);
bool scvd_value_is_negative(const struct value *integer);

/* These give false for a string, or where C leaves the result undefined. */
bool scvd_value_cast(struct value *value, enum scalar type);
bool scvd_value_to_integer(struct value *value);
bool scvd_value_truth(const struct value *value, bool *truth);
/* The result replaces `left`. Not for OP_AND and OP_OR, which may skip an operand. */
bool scvd_value_apply(enum operation operation, struct value *left, struct value right);

#endif
