/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "pinned.h"

#include "nsr/nsr.h"

/* Smaller buffers are gathered into batches by copying, so pinning them gains nothing. */
#define MIN_PINNED_SIZE ((gsize) 64 << 10)
/* Pinning takes far longer than the upload that it speeds up, so blocks are used again. */
#define MAX_IDLE_BLOCKS 32

struct _GstNsrPinnedAllocator {
  GstAllocator parent;
  guint device;
  GQueue idle; /* of Block, the latest first; under the object lock */
};

typedef struct {
  GstNsrPinnedAllocator *allocator; /* referenced while the block is in use */
  guint8 *data;
  gsize size;
} Block;

G_DEFINE_TYPE (GstNsrPinnedAllocator, gst_nsr_pinned_allocator, GST_TYPE_ALLOCATOR)

static void
block_free (gpointer data)
{
  Block *block = data;

  nsr_pinned_free (block->allocator->device, block->data);
  g_free (block);
}

static void
block_release (gpointer data)
{
  Block *block = data;
  GstNsrPinnedAllocator *self = block->allocator;

  GST_OBJECT_LOCK (self);
  g_queue_push_head (&self->idle, block);
  Block *oldest = self->idle.length > MAX_IDLE_BLOCKS ? g_queue_pop_tail (&self->idle) : NULL;
  GST_OBJECT_UNLOCK (self);
  g_clear_pointer (&oldest, block_free);
  gst_object_unref (self);
}

static Block *
take_idle_block (GstNsrPinnedAllocator *self, gsize size)
{
  Block *found = NULL;

  GST_OBJECT_LOCK (self);
  for (GList *link = self->idle.head; link; link = link->next) {
    Block *block = link->data;

    if (block->size >= size && block->size / 2 <= size) {
      found = block;
      g_queue_delete_link (&self->idle, link);
      break;
    }
  }
  GST_OBJECT_UNLOCK (self);
  return found;
}

static Block *
block_new (GstNsrPinnedAllocator *self, gsize size)
{
  guint8 *data = nsr_pinned_alloc (self->device, size, NULL);

  if (!data)
    return NULL;

  Block *block = g_new (Block, 1);

  *block = (Block){self, data, size};
  return block;
}

static GstMemory *
gst_nsr_pinned_allocator_alloc (GstAllocator *allocator, gsize size, GstAllocationParams *params)
{
  GstNsrPinnedAllocator *self = GST_NSR_PINNED_ALLOCATOR (allocator);
  const gboolean plain = params->prefix == 0 && params->padding == 0;
  const gsize block_size = size + params->align;
  Block *block = NULL;

  if (plain && size >= MIN_PINNED_SIZE) {
    block = take_idle_block (self, block_size);
    if (!block)
      block = block_new (self, block_size);
  }
  /* The system limits pinned memory. Ordinary memory gives the same results, more slowly. */
  if (!block)
    return gst_allocator_alloc (NULL, size, params);

  guint8 *aligned = block->data + (-(guintptr) block->data & params->align);

  gst_object_ref (self);
  return gst_memory_new_wrapped (params->flags, aligned, size, 0, size, block, block_release);
}

static void
gst_nsr_pinned_allocator_finalize (GObject *object)
{
  g_queue_clear_full (&GST_NSR_PINNED_ALLOCATOR (object)->idle, block_free);
  G_OBJECT_CLASS (gst_nsr_pinned_allocator_parent_class)->finalize (object);
}

static void
gst_nsr_pinned_allocator_class_init (GstNsrPinnedAllocatorClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = gst_nsr_pinned_allocator_finalize;
  GST_ALLOCATOR_CLASS (klass)->alloc = gst_nsr_pinned_allocator_alloc;
}

static void
gst_nsr_pinned_allocator_init (GstNsrPinnedAllocator *self)
{
  GST_ALLOCATOR (self)->mem_type = "NsrPinnedMemory";
}

GstAllocator *
gst_nsr_pinned_allocator_new (guint device)
{
  GstNsrPinnedAllocator *self = g_object_new (gst_nsr_pinned_allocator_get_type (), NULL);

  self->device = device;
  return gst_object_ref_sink (self);
}
