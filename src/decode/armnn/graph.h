/*
 * The entities of one Arm NN connection. Turns them into inferences, layers and spans, and forgets
 * each as soon as it is of no more use. After lost packets any GUID may be unknown.
 */
#ifndef PMUTOP_DECODE_ARMNN_GRAPH_H
#define PMUTOP_DECODE_ARMNN_GRAPH_H

#include "src/decode/feed.h"

#define GRAPH_NODES_MAX 32768

struct graph;

struct graph *graph_new(struct feed *feed);
void graph_free(struct graph *graph);
/* `text` must live as long as the graph. */
void graph_label(struct graph *graph, uint64_t entity, const char *attribute, const char *text);
void graph_retain(struct graph *graph, uint64_t parent, uint64_t child);
void graph_add_event(struct graph *graph, uint64_t event, int64_t time_ns, uint64_t thread);
void graph_attach_event(struct graph *graph, uint64_t entity, uint64_t event);
/* The last thing that is said about an event. */
void graph_classify_event(struct graph *graph, uint64_t event, const char *class_name);

#endif
