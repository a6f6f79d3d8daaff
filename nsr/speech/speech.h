/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Speech as a source of covers. In a build without it, these fail with NSR_ERROR_MODEL. */
#pragma once

#include "nsr/backend.h"

/* `settings` are checked, and describe the audio after the filter. */
NsrSource *nsr_speech_source_new (const NsrSettings *settings, GError **error);

/* The entries of the backends' tables. */
struct NsrNetwork *nsr_cpu_network_new (struct NsrSpeechModel *model, guint device,
                                        gsize max_chunks, GError **error);
struct NsrNetwork *nsr_hip_network_new (struct NsrSpeechModel *model, guint device,
                                        gsize max_chunks, GError **error);
NsrClipSource *nsr_hip_speech_clip_source_new (const NsrSettings *settings, GError **error);
