/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The runtime's entry points, under HIP's names or, with -DSTAND_IN_NVIDIA, under CUDA's. Each is
 * named here as in NsrRuntime. */
#include "hip/runtime.h"

#include <elf.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>

#include "tests/hip/stand-in/stand-in.h"
#include "tests/hip/stand-in/streams.h"

#ifdef STAND_IN_NVIDIA
#define VENDOR "nvidia"
#define NEWEST_VERSION NSR_RUNTIME_VERSION (13, 0)
#define ENCODE_VERSION(version) ((version) / 100 * 1000 + (version) % 100 * 10)
#define NO_DEVICE_IS_CURRENT (-1)
#define PROCESSORS_ATTRIBUTE NSR_NVIDIA_PROCESSORS
#else
#define VENDOR "amd"
#define NEWEST_VERSION NSR_RUNTIME_VERSION (7, 1)
#define ENCODE_VERSION(version) ((version) *100000 + 25424)
#define NO_DEVICE_IS_CURRENT 0
#define PROCESSORS_ATTRIBUTE NSR_AMD_PROCESSORS
#endif

enum {
  INVALID_VALUE = 1,
  NO_DEVICE = 100,
  NO_BINARY = 209,
  UNKNOWN = 999
};

typedef struct {
  guint8 *start;
  gsize size;
  gboolean pinned, managed;
  gint device;
} Allocation;

typedef struct {
  const gchar *code;
  gchar start[EI_NIDENT];
} Module;

StandIn stand_in_state = {.target = "gfx90a", .version = NEWEST_VERSION};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static GSList *allocations;
static GSList *streams; /* never freed, since events may outlive them */
static Stream default_streams[STAND_IN_DEVICES] = {{.device = 0}, {.device = 1}};
static _Thread_local gint current = NO_DEVICE_IS_CURRENT;
static _Thread_local gint last_error;
static _Thread_local Stream *thread_stream;

static gint
number_from_environment (const gchar *name, gint otherwise)
{
  return g_getenv (name) ? (gint) g_ascii_strtoll (g_getenv (name), NULL, 10) : otherwise;
}

__attribute__ ((constructor)) static void
set_up (void)
{
  stand_in_state.devices =
      g_strcmp0 (g_getenv ("NSR_STAND_IN"), VENDOR) == 0 ? STAND_IN_DEVICES : 0;
  fibre_wave_size = number_from_environment ("NSR_STAND_IN_WAVE", 32);
}

static gint
fail (gint status)
{
  return last_error = status;
}

static gint
begin_call (const gchar *name)
{
  pthread_mutex_lock (&lock);
  if (++stand_in_state.calls == stand_in_state.failing_call)
    stand_in_state.failed = name;
  else if (!stand_in_state.failed || !stand_in_state.fail_after)
    return 0;
  return fail (g_str_has_suffix (name, "alloc") ? NSR_STATUS_NO_MEMORY : UNKNOWN);
}

static void
end_call (const gint *status)
{
  pthread_mutex_unlock (&lock);
}

/* For a call that gives something back or waits: it has its effect even when it fails. */
#define BEGIN_SURE_CALL                                                                            \
  const gint status __attribute__ ((cleanup (end_call))) = begin_call (__func__)

#define BEGIN_CALL                                                                                 \
  BEGIN_SURE_CALL;                                                                                 \
  if (status)                                                                                      \
  return status

static gint
current_device (void)
{
  g_assert_cmpint (current, >=, 0);
  return current;
}

static Stream *
add_stream (void)
{
  Stream *stream = g_new0 (Stream, 1);

  stream->device = current_device ();
  streams = g_slist_prepend (streams, stream);
  return stream;
}

static Stream *
stream_of (Stream *handle)
{
  Stream *stream = handle ? handle : &default_streams[current_device ()];

  if (GPOINTER_TO_SIZE (handle) == NSR_STREAM_PER_THREAD)
    stream = thread_stream = thread_stream ? thread_stream : add_stream ();
  if (!stand_in_state.failed)
    g_assert_cmpint (stream->device, ==, current);
  return stream;
}

static Allocation *
find_allocation (gconstpointer pointer)
{
  for (GSList *link = allocations; link; link = link->next) {
    Allocation *allocation = link->data;

    if (GPOINTER_TO_SIZE (pointer) - GPOINTER_TO_SIZE (allocation->start) < allocation->size)
      return allocation;
  }
  return NULL;
}

static void
assert_on_device (const guint8 *start, gsize size)
{
  const Allocation *allocation = find_allocation (start);

  g_assert_true (allocation && !allocation->pinned);
  g_assert_cmpuint (size, <=, allocation->start + allocation->size - start);
}

static gint
init (guint flags)
{
  BEGIN_CALL;
  return stand_in_state.devices > 0 ? 0 : fail (NO_DEVICE);
}

static gint
get_version (gint *version)
{
  BEGIN_CALL;
  *version = ENCODE_VERSION (stand_in_state.version);
  return 0;
}

static gint
device_name (gchar *name, gint size, gint handle)
{
  BEGIN_CALL;
  g_strlcpy (name, "Stand-in", size);
  return 0;
}

static gint
device_count (gint *count)
{
  BEGIN_CALL;
  *count = stand_in_state.devices;
  return 0;
}

static gint
device_handle (gint *handle, gint index)
{
  BEGIN_CALL;
  g_assert_cmpint (index, <, stand_in_state.devices);
  *handle = index;
  return 0;
}

static gint
device_attribute (gint *value, gint attribute, gint handle)
{
  BEGIN_CALL;
  g_assert_cmpint (attribute, ==, PROCESSORS_ATTRIBUTE);
  *value = number_from_environment ("NSR_STAND_IN_PROCESSORS", 1);
  return 0;
}

/* A code object names its target in a note. Generic ones are taken on trust. */
static gboolean
can_load (const Elf64_Ehdr *header)
{
  enum {
    CODE_OBJECT_4 = 2,
    CODE_OBJECT_6 = 4
  };
  g_autofree gchar *name = g_strconcat ("amdhsa--", stand_in_state.target, NULL);

  if (strncmp ((const gchar *) header, ELFMAG, SELFMAG) != 0)
    return TRUE;
  if (header->e_ident[EI_ABIVERSION] >
      (stand_in_state.version < NSR_RUNTIME_VERSION (6, 3) ? CODE_OBJECT_4 : CODE_OBJECT_6))
    return FALSE;
  return memmem (header, header->e_shoff, name, strlen (name)) ||
         memmem (header, header->e_shoff, "-generic", strlen ("-generic"));
}

static gint
module_load (gpointer *handle, gconstpointer code)
{
  Module *module;

  BEGIN_CALL;
  if (!can_load (code))
    return fail (NO_BINARY);
  g_assert_cmpint (current, >=, 0);
  *handle = module = g_new0 (Module, 1);
  module->code = code;
  g_strlcpy (module->start, code, sizeof module->start);
  stand_in_state.held++;
  stand_in_state.module_loads++;
  return 0;
}

static gint
module_unload (gpointer handle)
{
  g_autofree Module *module = handle;

  BEGIN_SURE_CALL;
  g_assert_true (strncmp (module->code, module->start, sizeof module->start - 1) == 0);
  stand_in_state.held--;
  return status;
}

static gint
module_function (gpointer *function, gpointer module, const gchar *name)
{
  const Kernel *const lists[] = {stand_in_level_kernels, stand_in_speech_kernels};

  BEGIN_CALL;
  for (gsize i = 0; i < G_N_ELEMENTS (lists); i++) {
    for (const Kernel *kernel = lists[i]; kernel->name; kernel++) {
      *function = (gpointer) kernel;
      if (g_str_equal (kernel->name, name))
        return 0;
    }
  }
  return fail (INVALID_VALUE);
}

static gint
launch (gpointer function, guint columns, guint rows, guint layers, guint width, guint height,
        guint depth, guint shared, gpointer stream, gpointer *arguments, gpointer *extra)
{
  BEGIN_CALL;
  g_assert_true (columns > 0 && (guint64) columns * width <= G_MAXUINT32 && rows > 0);
  g_assert_true (layers == 1 && width == ((Kernel *) function)->threads && height == 1 &&
                 depth == 1);
  stream_launch (stream_of (stream), function, arguments[0], (FibreIndex){columns, rows});
  stand_in_state.launches++;
  return 0;
}

static gint
stream_new (gpointer *handle, guint flags)
{
  BEGIN_CALL;
  *handle = add_stream ();
  stand_in_state.held++;
  return 0;
}

static gint
stream_free (gpointer stream)
{
  BEGIN_SURE_CALL;
  event_reach (stream_end (stream_of (stream)));
  stand_in_state.held--;
  return status;
}

static gint
stream_sync (gpointer stream)
{
  BEGIN_SURE_CALL;
  event_reach (stream_end (stream_of (stream)));
  stand_in_state.waits++;
  return status;
}

static gint
stream_wait (gpointer stream, gpointer event, guint flags)
{
  BEGIN_CALL;
  stream_await (stream_of (stream), *(Event *) event);
  return 0;
}

static gint
event_new (gpointer *event, guint flags)
{
  BEGIN_CALL;
  *event = g_new0 (Event, 1);
  stand_in_state.held++;
  return 0;
}

static gint
event_free (gpointer event)
{
  BEGIN_SURE_CALL;
  g_free (event);
  stand_in_state.held--;
  return status;
}

static gint
event_record (gpointer event, gpointer stream)
{
  BEGIN_CALL;
  *(Event *) event = stream_end (stream_of (stream));
  return 0;
}

static gint
event_sync (gpointer event)
{
  BEGIN_SURE_CALL;
  event_reach (*(Event *) event);
  stand_in_state.waits++;
  return status;
}

/* New memory holds large numbers, whether it is read as integers or as doubles. */
static gint
allocate (gpointer *memory, gsize size, gboolean pinned)
{
  Allocation allocation = {NULL, size, pinned, stand_in_state.managed && !pinned, current};

  g_assert_true (size > 0 && current_device () >= 0);
  if (size > G_MAXUINT32 || posix_memalign (memory, 256, size) != 0)
    return fail (NSR_STATUS_NO_MEMORY);
  allocation.start = memset (*memory, 0x7b, size);
  allocations = g_slist_prepend (allocations, g_memdup2 (&allocation, sizeof allocation));
  *(pinned ? &stand_in_state.pinned_bytes : &stand_in_state.device_bytes) += size;
  stand_in_state.held++;
  stand_in_state.allocations++;
  return 0;
}

static void
release (gpointer memory, gboolean pinned)
{
  g_autofree Allocation *allocation = find_allocation (memory);

  g_assert_true (allocation && allocation->start == memory && allocation->pinned == pinned);
  allocations = g_slist_remove (allocations, allocation);
  *(pinned ? &stand_in_state.pinned_bytes : &stand_in_state.device_bytes) -= allocation->size;
  stand_in_state.held--;
  free (memory);
}

static gint
device_alloc (gpointer *memory, gsize size)
{
  BEGIN_CALL;
  return allocate (memory, size, FALSE);
}

static gint
device_free (gpointer memory)
{
  BEGIN_SURE_CALL;
  release (memory, FALSE);
  return status;
}

static gint
pinned_alloc (gpointer *memory, gsize size, guint flags)
{
  BEGIN_CALL;
  return allocate (memory, size, TRUE);
}

static gint
pinned_free (gpointer memory)
{
  BEGIN_SURE_CALL;
  release (memory, TRUE);
  return status;
}

static gint
upload (gpointer to, gconstpointer from, gsize size, gpointer stream)
{
  BEGIN_CALL;
  assert_on_device (to, size);
  if (g_getenv ("NSR_STAND_IN_DEAF"))
    stream_fill (stream_of (stream), to, 0, size);
  else
    stream_copy (stream_of (stream), to, from, size);
  return 0;
}

static gint
download (gpointer to, gconstpointer from, gsize size, gpointer stream)
{
  BEGIN_CALL;
  assert_on_device (from, size);
  stream_copy (stream_of (stream), to, from, size);
  return 0;
}

static gint
copy (gpointer to, gconstpointer from, gsize size, gpointer stream)
{
  BEGIN_CALL;
  assert_on_device (to, size);
  assert_on_device (from, size);
  g_assert_cmpuint (ABS ((const guint8 *) to - (const guint8 *) from), >=, size);
  stream_copy (stream_of (stream), to, from, size);
  return 0;
}

static gint
fill (gpointer to, guchar byte, gsize size, gpointer stream)
{
  BEGIN_CALL;
  assert_on_device (to, size);
  stream_fill (stream_of (stream), to, byte, size);
  return 0;
}

static gint
pointer_attribute (gpointer value, gint attribute, gconstpointer pointer)
{
  const gint pinned_type = stand_in_state.version < NSR_RUNTIME_VERSION (6, 0)
                               ? NSR_TYPE_PINNED_ROCM_5
                               : NSR_TYPE_PINNED;
  const Allocation *allocation;

  BEGIN_CALL;
  allocation = find_allocation (pointer);
  if (!allocation)
    return fail (INVALID_VALUE);
  if (attribute == NSR_POINTER_TYPE)
    *(gint *) value = pinned_type + !allocation->pinned;
  else
    *(gint *) value = attribute == NSR_POINTER_MANAGED ? allocation->managed : allocation->device;
  return 0;
}

#ifdef STAND_IN_NVIDIA

static _Thread_local gint pushed[4], pushes;

static gint
context_retain (gpointer *context, gint handle)
{
  BEGIN_CALL;
  *context = &default_streams[handle];
  stand_in_state.held++;
  return 0;
}

static gint
context_release (gint handle)
{
  BEGIN_SURE_CALL;
  stand_in_state.held--;
  return status;
}

static gint
context_push (gpointer context)
{
  BEGIN_CALL;
  g_assert_cmpint (pushes, <, G_N_ELEMENTS (pushed));
  pushed[pushes++] = current;
  current = ((Stream *) context)->device;
  return 0;
}

static gint
context_pop (gpointer *context)
{
  BEGIN_SURE_CALL;
  g_assert_cmpint (pushes, >, 0);
  current = pushed[--pushes];
  return status;
}

static gint
function_attribute (gint *value, gint attribute, gpointer function)
{
  BEGIN_CALL;
  *value = 90;
  return 0;
}

static gint
launch_configured (const NsrLaunchConfig *config, gpointer function, gpointer *arguments,
                   gpointer *extra)
{
  return launch (function, config->grid[0], config->grid[1], config->grid[2], config->block[0],
                 config->block[1], config->block[2], config->shared_size, config->stream, arguments,
                 extra);
}

#define EXPORT(field, hip_name, cuda_name, ...)                                                    \
  NSR_API gint cuda_name (__VA_ARGS__) __attribute__ ((alias (#field)));
NSR_NVIDIA_CALLS (EXPORT)

#else

static gint
take_last_error (void)
{
  const gint error = last_error;

  last_error = 0;
  return error;
}

static gint
get_device (gint *index)
{
  BEGIN_CALL;
  *index = current;
  return 0;
}

static gint
set_device (gint index)
{
  BEGIN_CALL;
  current = index;
  return 0;
}

static gint
get_properties (gchar *properties, gint index)
{
  BEGIN_CALL;
  memset (properties, 'x', NSR_PROPERTIES_SIZE);
  g_snprintf (properties + NSR_TARGET_OFFSET_6, 256, "%s:sramecc+:xnack-", stand_in_state.target);
  return 0;
}

#define EXPORT(field, hip_name, cuda_name, ...)                                                    \
  NSR_API gint hip_name (__VA_ARGS__) __attribute__ ((alias (#field)));
NSR_AMD_CALLS (EXPORT)
EXPORT (get_properties, hipGetDevicePropertiesR0600, none, gchar *, gint)

#endif

NSR_COMMON_CALLS (EXPORT)
