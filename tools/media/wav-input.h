/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Sets FFmpeg's WAV demuxer up for speed, for live pipes, and for the files that recorders and
 * taggers leave. */
#pragma once

#include "container.h"

/* Before the header is read. */
void wav_input_prepare (Container *container);
/* Once the track is chosen. */
void wav_input_start (Container *container);
