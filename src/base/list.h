/* Intrusive doubly linked lists. A zeroed List is empty. */
#pragma once

#include "base/macros.h"

#include <stdbool.h>

typedef struct Link {
  struct Link* next;
  struct Link* previous;
} Link;

typedef struct List {
  Link* first;
  Link* last;
} List;

static inline bool list_is_empty(const List* list)
{
  return !list->first;
}

static inline void list_append(List* list, Link* link)
{
  link->next = NULL;
  link->previous = list->last;
  *(list->last ? &list->last->next : &list->first) = link;
  list->last = link;
}

static inline void list_remove(List* list, Link* link)
{
  *(link->previous ? &link->previous->next : &list->first) = link->next;
  *(link->next ? &link->next->previous : &list->last) = link->previous;
}

/* Removes and returns the first link, or NULL. */
static inline Link* list_pop(List* list)
{
  Link* link = list->first;
  if (link)
    list_remove(list, link);
  return link;
}

static inline void* link_item(const Link* link, size_t offset)
{
  return link ? (char*)link - offset : NULL;
}

/* The item that holds `link` as `member`, or NULL for no link. */
#define LIST_ITEM(link, Type, member) ((Type*)link_item(link, offsetof(Type, member)))

/* NOLINTBEGIN(bugprone-macro-parentheses): the arguments are declarators */
#define LIST_EACH(Type, item, list, member)                                                                            \
  for (Type* item = LIST_ITEM((list)->first, Type, member); item; item = LIST_ITEM(item->member.next, Type, member))

/* The body may remove or free `item`. */
#define LIST_EACH_SAFE(Type, item, list, member)                                                                       \
  for (Type* item = LIST_ITEM((list)->first, Type, member), *item##_next = NULL;                                       \
       item && (item##_next = LIST_ITEM(item->member.next, Type, member), true); item = item##_next)
/* NOLINTEND(bugprone-macro-parentheses) */
