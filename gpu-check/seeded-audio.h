/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Audio that is the same in every run: bursts of noise between quiet pauses, at 16 kHz. */
#pragma once

#include "nsr/nsr.h"

#define SEEDED_RATE 16000

/* Fills `data` with `samples` samples. */
void seeded_audio_fill (guint8 *data, gsize samples, NsrFormat format);
