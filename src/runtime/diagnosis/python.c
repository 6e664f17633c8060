#include "runtime/diagnosis/python.h"

#include "base/log.h"
#include "runtime/state.h"
#include "sim/kernel/shared_stack.h"
#include "sim/kernel/thread_pointer.h"

#include <dlfcn.h>
#include <string.h>

/* Python's own objects are opaque here. References are not given back, since the run is ending. */
static struct {
  int (*Py_IsInitialized)(void);
  int (*PyGILState_Ensure)(void);
  void (*PyGILState_Release)(int state);
  void* (*PyEval_GetFrame)(void);
  void* (*PyFrame_GetBack)(void* frame);
  void* (*PyFrame_GetCode)(void* frame);
  int (*PyFrame_GetLineNumber)(void* frame);
  void* (*PyObject_GetAttrString)(void* object, const char* name);
  const char* (*PyUnicode_AsUTF8)(void* text);
} python;

#define FIND(function) (python.function = (__typeof__(python.function))dlsym(RTLD_DEFAULT, #function))

bool python_is_present(void)
{
  static int found = -1;
  if (found < 0)
    found = FIND(Py_IsInitialized) && FIND(PyGILState_Ensure) && FIND(PyGILState_Release) && FIND(PyEval_GetFrame) &&
            FIND(PyFrame_GetBack) && FIND(PyFrame_GetCode) && FIND(PyFrame_GetLineNumber) &&
            FIND(PyObject_GetAttrString) && FIND(PyUnicode_AsUTF8);
  return found;
}

static const char* line_outside_mpi4py(void)
{
  for (void* frame = python.PyEval_GetFrame(); frame; frame = python.PyFrame_GetBack(frame)) {
    void* name = python.PyObject_GetAttrString(python.PyFrame_GetCode(frame), "co_filename");
    const char* file = name ? python.PyUnicode_AsUTF8(name) : NULL;
    if (file && !strstr(file, "/mpi4py/") && !strstr(file, "<frozen "))
      return text_format("%s:%d", basename(file), python.PyFrame_GetLineNumber(frame));
  }
  return NULL;
}

const char* python_line(Rank* rank)
{
  if (!python_is_present() || shared_stack.size > 0) /* Python's frames point into the stack */
    return NULL;
  ThreadState* running = thread_state;
  void* pointer = thread_pointer_set(NULL);
  thread_switch_to(&rank_state(rank)->main);
  const char* line = NULL;
  if (python.Py_IsInitialized()) {
    int state = python.PyGILState_Ensure();
    line = line_outside_mpi4py();
    python.PyGILState_Release(state);
  }
  thread_switch_to(running);
  thread_pointer_set(pointer);
  libc_state_return_home();
  return line;
}

void python_note_error_output(const void* bytes, size_t size)
{
  static const char start[] = "Traceback (most recent call last):";
  if (size >= strlen(start) && memcmp(bytes, start, strlen(start)) == 0 && python_is_present())
    log_note("in rank %d:", rank_current->id);
}
