/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* What a build without the speech detector answers. */
#include "nsr/speech/speech.h"

static gpointer
refuse (GError **error)
{
  g_set_error_literal (error, NSR_ERROR, NSR_ERROR_MODEL,
                       "This build has no speech detector: it needs soxr and protobuf-c");
  return NULL;
}

NsrSource *
nsr_speech_source_new (const NsrSettings *settings, GError **error)
{
  return refuse (error);
}

struct NsrNetwork *
nsr_cpu_network_new (struct NsrSpeechModel *model, guint device, gsize max_chunks, GError **error)
{
  return refuse (error);
}

struct NsrNetwork *
nsr_hip_network_new (struct NsrSpeechModel *model, guint device, gsize max_chunks, GError **error)
{
  return refuse (error);
}

NsrClipSource *
nsr_hip_speech_clip_source_new (const NsrSettings *settings, GError **error)
{
  return refuse (error);
}
