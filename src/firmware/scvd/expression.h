/* Expressions become trees when a file loads, so that an event costs no parsing and no names. */
#ifndef PMUTOP_FIRMWARE_SCVD_EXPRESSION_H
#define PMUTOP_FIRMWARE_SCVD_EXPRESSION_H

#include "src/firmware/scvd/scvd.h"
#include "src/firmware/scvd/types.h"

#define WORD_COUNT 6 /* val1 to val6 */
#define WORD_SIZE 4

enum node_kind {
	NODE_NUMBER,
	NODE_STRING,
	NODE_WORD,   /* a valN: zeros stand in for what the payload lacks */
	NODE_MEMBER, /* it must lie within the payload */
	NODE_ELEMENT,
	NODE_CAST,
	NODE_NEGATE,
	NODE_COMPLEMENT,
	NODE_NOT,
	NODE_BINARY,
	NODE_CHOICE,
	NODE_SYMBOL_EXISTS,
	NODE_SYMBOL_ADDRESS,
};

/* Owns its operands and its text. */
struct node {
	enum node_kind kind;
	struct node *operands[3];
	const struct enumeration *enumeration; /* of a member; otherwise NULL */
	char *text;                            /* a string, or a symbol's name */
	union {
		struct value number;
		struct field field; /* its offset counts from the payload's start */
		enum scalar cast;
		enum operation operation;
	};
};

/* What the names in an expression can mean. */
struct scope {
	const struct types *types;
	bool has_payload;
	/* From an event's attributes val1 to val6; NULL and SCALAR_NONE where they say nothing. */
	const struct type *word_types[WORD_COUNT];
	enum scalar word_scalars[WORD_COUNT];
};

/* What stands in a specifier's brackets: an expression, and perhaps ", typedef:member". */
struct argument {
	struct node *expression;
	bool names_type;
	const struct type *type; /* at most one of these two is set: none if it is not known */
	const struct member *member;
};

/* What an expression is evaluated on. */
struct occurrence {
	const struct scvd_firmware *firmware;
	const uint8_t *payload; /* never NULL */
	size_t size;
};

/* NULL if the text is not one expression within the limits. */
struct node *scvd_parse_expression(const struct scope *scope, const char *text);
/* Reads up to and including the "]", and moves *cursor past it. */
bool scvd_parse_argument(const struct scope *scope, const char **cursor, struct argument *argument);
void scvd_node_free(struct node *node); /* takes NULL */

/* False if it has no value, as a NULL node never has. */
bool scvd_evaluate(const struct node *node, const struct occurrence *occurrence,
		   struct value *value);
/* For an integer that needs no event, such as an ID or an offset. */
bool scvd_constant(const struct types *types, const char *text, struct value *integer);

#endif
