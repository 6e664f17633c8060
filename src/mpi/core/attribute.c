#include "mpi/core/attribute.h"

#include "base/list.h"
#include "base/map.h"
#include "mpi/core/error.h"
#include "mpi/core/process.h"

#include <stdio.h>
#include <string.h>

typedef struct Attribute {
  Link link;
  Keyval* keyval;
  void* value;
  bool leaving; /* its delete callback is running */
} Attribute;

typedef struct Annotations {
  char* name;
  List attributes; /* oldest first */
} Annotations;

/* By object and process. */
static Map all_annotations;
/* By annotations and keyval. */
static Map all_attributes;

static uintptr_t annotator(const Object* object)
{
  return (uintptr_t)(object->owner ? object->owner : process_current());
}

static Annotations* find_annotations(const Object* object)
{
  return object->annotated ? map_get(&all_annotations, (uintptr_t)object, annotator(object)) : NULL;
}

static Annotations* annotate(Object* object)
{
  Annotations* annotations = find_annotations(object);
  if (!annotations)
    map_put(&all_annotations, (uintptr_t)object, annotator(object), annotations = NEW(Annotations));
  object->annotated = true;
  return annotations;
}

static void destroy_keyval(Object* object)
{
  free(object);
}

int keyval_create(const Keyval* model, int* key)
{
  static const ObjectType keyval_type = {.kind = OBJECT_KEYVAL, .destroy = destroy_keyval};
  Keyval* keyval = memory_copy(model, sizeof *model);
  keyval->object = object_new(&keyval_type, process_current());
  *key = handle_give(&process_current()->handles, &keyval->object);
  return MPI_SUCCESS;
}

/* NULL after raising MPI_ERR_KEYVAL. */
static Keyval* find_keyval(ObjectKind serves, int key)
{
  const HandleSlot* slot = handle_slot(&process_current()->handles, key);
  if (!slot || slot->object->type->kind != OBJECT_KEYVAL) {
    error_raise(MPI_ERR_KEYVAL, "%d is not an attribute key that the program made", key);
    return NULL;
  }
  Keyval* keyval = (Keyval*)slot->object;
  if (keyval->serves == serves)
    return keyval;
  error_raise(MPI_ERR_KEYVAL, "the attribute key was made for a %s, not for a %s", object_kind_name(keyval->serves),
              object_kind_name(serves));
  return NULL;
}

int keyval_free(ObjectKind serves, int* key)
{
  if (!find_keyval(serves, *key))
    return MPI_ERR_KEYVAL;
  if (handle_find(&process_current()->handles, *key))
    handle_take_back(&process_current()->handles, *key);
  *key = MPI_KEYVAL_INVALID;
  return MPI_SUCCESS;
}

static Attribute* find_attribute(const Object* object, const Keyval* keyval)
{
  const Annotations* annotations = find_annotations(object);
  return annotations ? map_get(&all_attributes, (uintptr_t)annotations, (uintptr_t)keyval) : NULL;
}

static void attach(Object* object, Keyval* keyval, void* value)
{
  Attribute* attribute = NEW(Attribute);
  attribute->keyval = object_retain(keyval);
  attribute->value = value;
  Annotations* annotations = annotate(object);
  list_append(&annotations->attributes, &attribute->link);
  map_put(&all_attributes, (uintptr_t)annotations, (uintptr_t)keyval, attribute);
}

static void detach(Annotations* annotations, Attribute* attribute)
{
  list_remove(&annotations->attributes, &attribute->link);
  map_remove(&all_attributes, (uintptr_t)annotations, (uintptr_t)attribute->keyval);
  object_release(attribute->keyval);
  free(attribute);
}

/* A callback's result need not be an error code of ours; programs return 1. */
static int callback_failed(int result, const char* which)
{
  int error = result > MPI_ERR_LASTCODE || error_name(result) ? result : MPI_ERR_OTHER;
  return error_raise(error, "an attribute's %s callback returned %d", which, result);
}

static int run_delete_callback(Object* object, Attribute* attribute)
{
  attribute->leaving = true;
  int result = attribute->keyval->calls->erase(attribute->keyval, object, attribute->value);
  attribute->leaving = false;
  return result ? callback_failed(result, "delete") : MPI_SUCCESS;
}

static int erase(Object* object, Attribute* attribute)
{
  int error = run_delete_callback(object, attribute);
  if (!error)
    detach(find_annotations(object), attribute);
  return error;
}

int attribute_set(Object* object, int key, void* value)
{
  Keyval* keyval = find_keyval(object->type->kind, key);
  if (!keyval)
    return MPI_ERR_KEYVAL;
  Attribute* attribute = find_attribute(object, keyval);
  if (!attribute) {
    attach(object, keyval, value);
    return MPI_SUCCESS;
  }
  int error = attribute->leaving ? MPI_SUCCESS : run_delete_callback(object, attribute);
  if (!error)
    attribute->value = value;
  return error;
}

int attribute_get(Object* object, int key, void* value, bool* found)
{
  void* kept = NULL;
  *found = object->type->builtin_attribute && object->type->builtin_attribute(object, key, &kept);
  if (!*found) {
    const Keyval* keyval = find_keyval(object->type->kind, key);
    if (!keyval)
      return MPI_ERR_KEYVAL;
    const Attribute* attribute = find_attribute(object, keyval);
    if (!attribute)
      return MPI_SUCCESS;
    *found = true;
    kept = attribute->value;
  }
  memcpy(value, &kept, sizeof kept);
  return MPI_SUCCESS;
}

int attribute_delete(Object* object, int key)
{
  const Keyval* keyval = find_keyval(object->type->kind, key);
  if (!keyval)
    return MPI_ERR_KEYVAL;
  Attribute* attribute = find_attribute(object, keyval);
  return attribute && !attribute->leaving ? erase(object, attribute) : MPI_SUCCESS;
}

int attributes_copy(Object* original, Object* copy)
{
  const Annotations* annotations = find_annotations(original);
  if (!annotations)
    return MPI_SUCCESS;
  LIST_EACH (Attribute, attribute, &annotations->attributes, link) {
    void* value = NULL;
    bool keep = false;
    int result = attribute->keyval->calls->copy(attribute->keyval, original, attribute->value, &value, &keep);
    if (result) {
      attributes_delete_all(copy);
      return callback_failed(result, "copy");
    }
    if (keep)
      attach(copy, attribute->keyval, value);
  }
  return MPI_SUCCESS;
}

int attributes_delete_all(Object* object)
{
  const Annotations* annotations = find_annotations(object);
  int error = MPI_SUCCESS;
  for (Attribute* last; !error && annotations && (last = LIST_ITEM(annotations->attributes.last, Attribute, link));) {
    if (last->leaving)
      return error_raise(MPI_ERR_OTHER, "the %s is being freed already", object_kind_name(object->type->kind));
    error = erase(object, last);
  }
  return error;
}

const char* object_name(const Object* object)
{
  const Annotations* annotations = find_annotations(object);
  if (annotations && annotations->name)
    return annotations->name;
  const char* name = object->type->default_name ? object->type->default_name(object) : NULL;
  return name ? name : "";
}

int object_set_name(Object* object, const char* name)
{
  Annotations* annotations = annotate(object);
  free(annotations->name);
  annotations->name = text_format("%.*s", MPI_MAX_OBJECT_NAME - 1, name);
  return MPI_SUCCESS;
}

int object_get_name(const Object* object, ObjectKind kind, char* name, int* length)
{
  static const char* const null_names[OBJECT_KIND_COUNT] = {
      [OBJECT_COMM] = "MPI_COMM_NULL", [OBJECT_DATATYPE] = "MPI_DATATYPE_NULL", [OBJECT_WIN] = "MPI_WIN_NULL"};
  *length = snprintf(name, MPI_MAX_OBJECT_NAME, "%s", object ? object_name(object) : null_names[kind]);
  return MPI_SUCCESS;
}

COLD void annotations_discard(Object* object)
{
  Annotations* annotations = map_remove(&all_annotations, (uintptr_t)object, annotator(object));
  LIST_EACH_SAFE (Attribute, attribute, &annotations->attributes, link)
    detach(annotations, attribute);
  free(annotations->name);
  free(annotations);
}
