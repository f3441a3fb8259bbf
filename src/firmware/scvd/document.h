/* From the XML of an SCVD file to a list of the elements that describe events. */
#ifndef PMUTOP_FIRMWARE_SCVD_DOCUMENT_H
#define PMUTOP_FIRMWARE_SCVD_DOCUMENT_H

#include "src/base/error.h"

enum element_kind {
	ELEMENT_IGNORED,
	ELEMENT_OUTSIDE, /* what holds the root */
	ELEMENT_ROOT,
	ELEMENT_TYPEDEFS,
	ELEMENT_TYPEDEF,
	ELEMENT_MEMBER,
	ELEMENT_ENUM,
	ELEMENT_EVENTS,
	ELEMENT_GROUP,
	ELEMENT_COMPONENT,
	ELEMENT_EVENT,
	ELEMENT_PRINT,
};

struct element {
	enum element_kind kind;
	unsigned long line;
	char *attributes; /* a name, a NUL, a value, a NUL, and so on, up to an empty name */
};

/* In the file's order, so an element belongs to the last one of its parent's kind. */
struct document {
	struct element *elements;
	size_t count;
};

/* Fills a zeroed document, which needs freeing after a failure too. */
int scvd_document_read(struct document *document, const char *xml, size_t size, struct error *err);
void scvd_document_free(struct document *document);

/* The value lives as long as the document. */
const char *scvd_attribute(const struct element *element, const char *name, const char *if_absent);

#endif
