#include "config.h"

#include "src/firmware/scvd/value.h"

#include "src/base/alloc.h"

#include <float.h>
#include <math.h>
#include <string.h>

static const struct {
	const char *name;
	uint8_t size;
	bool is_signed;
} scalars[] = {
	[SCALAR_NONE] = { "", 0, false },           [SCALAR_INT8] = { "int8_t", 1, true },
	[SCALAR_UINT8] = { "uint8_t", 1, false },   [SCALAR_INT16] = { "int16_t", 2, true },
	[SCALAR_UINT16] = { "uint16_t", 2, false }, [SCALAR_INT32] = { "int32_t", 4, true },
	[SCALAR_UINT32] = { "uint32_t", 4, false }, [SCALAR_INT64] = { "int64_t", 8, true },
	[SCALAR_UINT64] = { "uint64_t", 8, false }, [SCALAR_FLOAT] = { "float", 4, true },
	[SCALAR_DOUBLE] = { "double", 8, true },
};

enum scalar scvd_scalar_named(const char *name)
{
	for (size_t i = 0; i < COUNT_OF(scalars); i++)
		if (strcmp(name, scalars[i].name) == 0)
			return (enum scalar)i;
	return SCALAR_NONE;
}

size_t scvd_scalar_size(enum scalar type)
{
	return scalars[type].size;
}

struct value scvd_integer(enum scalar type, uint64_t bits)
{
	const unsigned width = scalars[type].size * 8U;

	if (width > 0 && width < 64) {
		const uint64_t sign = scalars[type].is_signed ? UINT64_C(1) << (width - 1) : 0;

		bits = ((bits & ((UINT64_C(1) << width) - 1)) ^ sign) - sign;
	}
	return (struct value){ .type = type, .bits = bits };
}

struct value scvd_literal(uint64_t number)
{
	if (number <= UINT32_MAX)
		return scvd_integer(number <= INT32_MAX ? SCALAR_INT32 : SCALAR_UINT32, number);
	return scvd_integer(number <= INT64_MAX ? SCALAR_INT64 : SCALAR_UINT64, number);
}

struct value scvd_value_load(enum scalar type, const uint8_t *bytes, bool is_big_endian)
{
	const size_t size = scalars[type].size;
	uint64_t bits = 0;

	for (size_t i = 0; i < size; i++)
		bits = bits << 8 | bytes[is_big_endian ? i : size - 1 - i];
	if (type == SCALAR_FLOAT) {
		const union {
			uint32_t bits;
			float real;
		} single = { (uint32_t)bits };

		return (struct value){ .type = type, .real = single.real };
	}
	return scvd_integer(type, bits); /* a double shares its storage with the bits */
}

bool scvd_value_is_negative(const struct value *integer)
{
	return scalars[integer->type].is_signed && integer->bits > INT64_MAX;
}

static double real_of(const struct value *value)
{
	if (scalar_is_real(value->type))
		return value->real;
	return scvd_value_is_negative(value) ? (double)(int64_t)value->bits : (double)value->bits;
}

/* Signed results widen where C's would overflow, and unsigned ones where C's would wrap. */
static struct value widened(enum scalar type, uint64_t bits)
{
	if (scvd_integer(type, bits).bits == bits)
		return scvd_integer(type, bits);
	if (scvd_integer(SCALAR_INT32, bits).bits == bits)
		return scvd_integer(SCALAR_INT32, bits);
	return scvd_integer(SCALAR_INT64, bits);
}

bool scvd_value_to_integer(struct value *value)
{
	if (!scalar_is_real(value->type))
		return value->type != SCALAR_NONE;
	if (value->real >= -0x1p63 && value->real < 0x1p63)
		*value = widened(SCALAR_INT32, (uint64_t)(int64_t)value->real);
	else if (value->real > 0 && value->real < 0x1p64)
		*value = scvd_integer(SCALAR_UINT64, (uint64_t)value->real);
	else
		return false;
	return true;
}

bool scvd_value_cast(struct value *value, enum scalar type)
{
	if (value->type == SCALAR_NONE)
		return false;
	if (scalar_is_real(type)) {
		double real = real_of(value);

		if (type == SCALAR_FLOAT)
			real = fabs(real) > FLT_MAX ? copysign(INFINITY, real) : (float)real;
		*value = (struct value){ .type = type, .real = real };
		return true;
	}
	if (!scvd_value_to_integer(value))
		return false;
	*value = scvd_integer(type, value->bits);
	return true;
}

bool scvd_value_truth(const struct value *value, bool *truth)
{
	*truth = scalar_is_real(value->type) ? value->real != 0 : value->bits != 0;
	return value->type != SCALAR_NONE;
}

static struct value compared(enum operation operation, bool less, bool equal, bool greater)
{
	switch (operation) {
	case OP_LESS:
		return scvd_literal(less);
	case OP_LESS_EQUAL:
		return scvd_literal(less || equal);
	case OP_GREATER:
		return scvd_literal(greater);
	case OP_GREATER_EQUAL:
		return scvd_literal(greater || equal);
	case OP_EQUAL:
		return scvd_literal(equal);
	default:
		return scvd_literal(!equal);
	}
}

static bool apply_to_reals(enum operation operation, enum scalar type, double a, double b,
			   struct value *result)
{
	*result = (struct value){ .type = SCALAR_DOUBLE };
	if (operation >= OP_LESS) {
		*result = compared(operation, (a < b), a == b, (a > b));
		return true;
	}
	if (operation == OP_ADD)
		result->real = a + b;
	else if (operation == OP_SUBTRACT)
		result->real = a - b;
	else if (operation == OP_MULTIPLY)
		result->real = a * b;
	else if (operation == OP_DIVIDE && b != 0)
		result->real = a / b;
	else
		return false;
	return scvd_value_cast(result, type);
}

static bool shift(enum operation operation, struct value *value, uint64_t count)
{
	const enum scalar type = MAX(value->type, SCALAR_INT32);

	if (count >= 64)
		return false;
	if (operation == OP_SHIFT_LEFT)
		*value = widened(type, value->bits << count);
	else if (scvd_value_is_negative(value))
		*value = scvd_integer(type, ~(~value->bits >> count));
	else
		*value = scvd_integer(type, value->bits >> count);
	return true;
}

static bool divide(enum operation operation, enum scalar type, uint64_t a, uint64_t b,
		   struct value *result)
{
	uint64_t quotient;

	if (b == 0)
		return false;
	if (!scalars[type].is_signed)
		quotient = a / b;
	else if (b == UINT64_MAX) /* INT64_MIN / -1 would trap */
		quotient = 0 - a;
	else
		quotient = (uint64_t)((int64_t)a / (int64_t)b);
	*result = widened(type, operation == OP_DIVIDE ? quotient : a - quotient * b);
	return true;
}

bool scvd_value_apply(enum operation operation, struct value *left, struct value right)
{
	const enum scalar wider = MAX(left->type, right.type), type = MAX(wider, SCALAR_INT32);

	if (left->type == SCALAR_NONE || right.type == SCALAR_NONE)
		return false;
	if (scalar_is_real(type))
		return apply_to_reals(operation, type, real_of(left), real_of(&right), left);

	const uint64_t a = scvd_integer(type, left->bits).bits;
	const uint64_t b = scvd_integer(type, right.bits).bits;
	const bool less = scalars[type].is_signed ? (int64_t)a < (int64_t)b : a < b;

	switch (operation) {
	case OP_ADD:
		*left = widened(type, a + b);
		return true;
	case OP_SUBTRACT:
		*left = widened(type, a - b);
		return true;
	case OP_MULTIPLY:
		*left = widened(type, a * b);
		return true;
	case OP_DIVIDE:
	case OP_REMAINDER:
		return divide(operation, type, a, b, left);
	case OP_SHIFT_LEFT:
	case OP_SHIFT_RIGHT:
		return shift(operation, left, right.bits);
	case OP_BIT_AND:
		*left = scvd_integer(type, a & b);
		return true;
	case OP_BIT_XOR:
		*left = scvd_integer(type, a ^ b);
		return true;
	case OP_BIT_OR:
		*left = scvd_integer(type, a | b);
		return true;
	default:
		*left = compared(operation, less, a == b, !less && a != b);
		return true;
	}
}
