/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "meta.h"

#define META_NAME "GstNsrRegionMeta"

/* Looking up a name or a type is slow, so none is looked up for each buffer. */
static const GstMetaInfo *info;
static GQuark index_field, start_field, first_field, last_field;
static GValue blank_count, flag_values[2];

void
gst_nsr_meta_register (void)
{
  /* Without tags, the meta survives conversion, resampling and encoding. */
  static const gchar *tags[] = {NULL};

  info = gst_meta_get_info (META_NAME);
  if (!info)
    info = gst_meta_register_custom (META_NAME, tags, NULL, NULL, NULL);
  index_field = g_quark_from_static_string ("index");
  start_field = g_quark_from_static_string ("start");
  first_field = g_quark_from_static_string ("first");
  last_field = g_quark_from_static_string ("last");
  if (!G_IS_VALUE (&blank_count)) {
    g_value_init (&blank_count, G_TYPE_UINT64);
    g_value_set_boolean (g_value_init (&flag_values[FALSE], G_TYPE_BOOLEAN), FALSE);
    g_value_set_boolean (g_value_init (&flag_values[TRUE], G_TYPE_BOOLEAN), TRUE);
  }
}

static inline void
take_field (GstStructure *fields, GQuark field, GValue *value)
{
  /* Its successor needs GStreamer 1.26. */
  G_GNUC_BEGIN_IGNORE_DEPRECATIONS
  gst_structure_id_take_value (fields, field, value);
  G_GNUC_END_IGNORE_DEPRECATIONS
}

static void
set_count (GstStructure *fields, GQuark field, guint64 count)
{
  GValue value = blank_count;

  g_value_set_uint64 (&value, count);
  take_field (fields, field, &value);
}

static void
set_flag (GstStructure *fields, GQuark field, gboolean flag)
{
  GValue value = flag_values[flag != FALSE];

  take_field (fields, field, &value);
}

void
gst_nsr_meta_add (GstBuffer *buffer, guint64 index, GstClockTime start, gboolean first,
                  gboolean last)
{
  GstStructure *fields =
      gst_custom_meta_get_structure ((GstCustomMeta *) gst_buffer_add_meta (buffer, info, NULL));

  set_count (fields, index_field, index);
  set_count (fields, start_field, start);
  set_flag (fields, first_field, first);
  set_flag (fields, last_field, last);
}

GstBuffer *
gst_nsr_meta_strip (GstBuffer *buffer)
{
  while (G_UNLIKELY (gst_buffer_get_meta (buffer, info->api))) {
    buffer = gst_buffer_make_writable (buffer);
    gst_buffer_remove_meta (buffer, gst_buffer_get_meta (buffer, info->api));
  }
  return buffer;
}
