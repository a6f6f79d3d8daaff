/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The weights of a model file. All who open the same file share them, on any thread. */
#pragma once

#include "nsr/nsr.h"
#include "nsr/speech/layers.h"

typedef struct NsrSpeechModel NsrSpeechModel;

/* A NULL `path` looks in the XDG data folders. Fails with NSR_ERROR_MODEL. */
NsrSpeechModel *nsr_speech_model_open (const gchar *path, GError **error);
NsrSpeechModel *nsr_speech_model_ref (NsrSpeechModel *model);
void nsr_speech_model_unref (NsrSpeechModel *model);
const NsrWeights *nsr_speech_model_get_weights (const NsrSpeechModel *model);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (NsrSpeechModel, nsr_speech_model_unref)
