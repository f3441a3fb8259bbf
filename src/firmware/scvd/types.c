#include "config.h"

#include "src/firmware/scvd/types.h"

#include "src/firmware/scvd/expression.h"

#include <stdlib.h>

#define FIELD_EXTENT_MAX 0xFFFFFF /* keeps sums of offsets and sizes within 32 bits */

static bool find_name(const struct map *map, const char *name, uint64_t *index)
{
	return map_get(map, map_hash_text(0, name), index);
}

const struct type *scvd_type_named(const struct types *types, const char *name)
{
	for (uint64_t index; types; types = types->earlier)
		if (find_name(&types->by_name, name, &index))
			return &types->items[index];
	return NULL;
}

const struct member *scvd_member_named(const struct type *type, const char *name)
{
	uint64_t index;

	return type && find_name(&type->by_name, name, &index) ? &type->members[index] : NULL;
}

const struct enumerator *scvd_enumerator_named(const struct member *member, const char *name)
{
	uint64_t index;

	if (!member || !find_name(&member->enumeration.by_name, name, &index))
		return NULL;
	return &member->enumeration.items[index];
}

/* -1 and 0xFFFFFFFF are the same word in a payload. */
static uint64_t key_of(const struct value *integer)
{
	const bool is_signed_word = scvd_integer(SCALAR_INT32, integer->bits).bits == integer->bits;

	return is_signed_word ? (uint32_t)integer->bits : integer->bits;
}

const struct enumerator *scvd_enumerator_of(const struct enumeration *enumeration,
					    const struct value *integer)
{
	uint64_t index;

	if (!enumeration || !map_get(&enumeration->by_value, key_of(integer), &index))
		return NULL;
	return &enumeration->items[index];
}

static void enumeration_add(struct enumeration *enumeration, const struct enumerator *enumerator)
{
	map_put(&enumeration->by_name, map_hash_text(0, enumerator->name), enumeration->count);
	map_put(&enumeration->by_value, key_of(&enumerator->value), enumeration->count);
	*APPEND(enumeration->items, enumeration->count) = *enumerator;
}

static void enumeration_free(struct enumeration *enumeration)
{
	free(enumeration->items);
	map_free(&enumeration->by_name);
	map_free(&enumeration->by_value);
}

static bool is_big_endian(const struct element *element, bool inherited)
{
	const char *endian = scvd_attribute(element, "endian", NULL);

	return endian ? *endian == 'B' || *endian == 'b' : inherited;
}

static struct type *add_type(struct types *types, const struct element *element)
{
	struct type *type = APPEND(types->items, types->count);

	type->is_big_endian = is_big_endian(element, false);
	map_put(&types->by_name, map_hash_text(0, scvd_attribute(element, "name", "")),
		types->count - 1);
	return type;
}

static struct field field_of(const struct types *types, const struct type *type,
			     const struct element *element)
{
	const char *type_name = scvd_attribute(element, "type", "");
	struct value offset, count;

	if (!scvd_constant(types, scvd_attribute(element, "offset", ""), &offset) ||
	    !scvd_constant(types, scvd_attribute(element, "size", "0"), &count) ||
	    offset.bits > FIELD_EXTENT_MAX || count.bits > FIELD_EXTENT_MAX)
		return (struct field){ .type = SCALAR_NONE };
	return (struct field){
		.type = *type_name == '*' ? SCALAR_UINT32 : scvd_scalar_named(type_name),
		.is_big_endian = is_big_endian(element, type->is_big_endian),
		.offset = (uint32_t)offset.bits,
		.count = (uint32_t)count.bits,
	};
}

static struct member *add_member(const struct types *types, struct type *type,
				 const struct element *element)
{
	const struct field field = field_of(types, type, element);
	struct member *member = APPEND(type->members, type->count);

	member->field = field;
	map_put(&type->by_name, map_hash_text(0, scvd_attribute(element, "name", "")),
		type->count - 1);
	return member;
}

static void add_enumerator(const struct types *types, struct type *type, struct member *member,
			   const struct element *element)
{
	const char *value = scvd_attribute(element, "value", NULL);
	struct enumeration *own = &member->enumeration;
	struct enumerator enumerator = { scvd_attribute(element, "name", ""), scvd_literal(0) };

	if (value && !scvd_constant(types, value, &enumerator.value))
		return;
	if (!value && own->count > 0) {
		enumerator.value = own->items[own->count - 1].value;
		scvd_value_apply(OP_ADD, &enumerator.value, scvd_literal(1));
	}
	enumeration_add(own, &enumerator);
	enumeration_add(&type->enumeration, &enumerator);
}

void scvd_types_read(struct types *types, const struct document *document)
{
	struct type *type = NULL;
	struct member *member = NULL;

	for (size_t i = 0; i < document->count; i++) {
		const struct element *element = &document->elements[i];

		if (element->kind == ELEMENT_TYPEDEF)
			type = add_type(types, element);
		else if (element->kind == ELEMENT_MEMBER && type)
			member = add_member(types, type, element);
		else if (element->kind == ELEMENT_ENUM && member)
			add_enumerator(types, type, member, element);
	}
}

void scvd_types_free(struct types *types)
{
	for (size_t i = 0; i < types->count; i++) {
		struct type *type = &types->items[i];

		for (size_t m = 0; m < type->count; m++)
			enumeration_free(&type->members[m].enumeration);
		enumeration_free(&type->enumeration);
		map_free(&type->by_name);
		free(type->members);
	}
	map_free(&types->by_name);
	free(types->items);
}
