/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Reads the weights out of Silero's ONNX file. */
#pragma once

#include "nsr/nsr.h"
#include "nsr/speech/layers.h"

/* Fails with NSR_ERROR_MODEL and a message that speaks of the file as "it". */
gboolean nsr_onnx_read (const guint8 *file, gsize size, NsrWeights *weights, GError **error);
