/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* What the rest of libnsr may do with a detector beyond nsr.h. */
#pragma once

#include "nsr/audio.h"

/* As nsr_detector_feed(), for host audio in the detector's format and channels. */
gboolean nsr_detector_feed_audio (NsrDetector *detector, const NsrAudio *audio, GError **error);
