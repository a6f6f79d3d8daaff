/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* What the source of nsr_hip_speech_clip_source_new() offers beyond its covers. */
#pragma once

#include "nsr/source.h"

/* The probability of each chunk of a clip of the last run; 0 for a blank chunk. */
const gfloat *nsr_hip_speech_get_probabilities (const NsrClipSource *source, gsize clip);
