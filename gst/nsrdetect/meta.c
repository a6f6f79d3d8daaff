/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "meta.h"

#define META_NAME "GstNsrRegionMeta"

/* Looking a name up takes a process-wide lock, so none is looked up for each buffer. */
static const GstMetaInfo *info;
static GQuark index_field, start_field, first_field, last_field;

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
}

static void
set_field (GstStructure *fields, GQuark field, GValue *value)
{
  /* Its successor needs GStreamer 1.26. */
  G_GNUC_BEGIN_IGNORE_DEPRECATIONS
  gst_structure_id_take_value (fields, field, value);
  G_GNUC_END_IGNORE_DEPRECATIONS
}

void
gst_nsr_meta_add (GstBuffer *buffer, guint64 index, GstClockTime start, gboolean first,
                  gboolean last)
{
  GstStructure *fields =
      gst_custom_meta_get_structure ((GstCustomMeta *) gst_buffer_add_meta (buffer, info, NULL));

  set_field (fields, index_field, &(GValue){G_TYPE_UINT64, {{.v_uint64 = index}}});
  set_field (fields, start_field, &(GValue){G_TYPE_UINT64, {{.v_uint64 = start}}});
  set_field (fields, first_field, &(GValue){G_TYPE_BOOLEAN, {{.v_int = first}}});
  set_field (fields, last_field, &(GValue){G_TYPE_BOOLEAN, {{.v_int = last}}});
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
