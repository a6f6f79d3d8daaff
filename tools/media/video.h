/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* What video editors need to know of the picture beside the audio. */
#pragma once

#include "container.h"
#include "media.h"

/* `origin` is the time stamp at which the timeline begins. */
MediaVideo video_describe (const Container *container, GstClockTimeDiff origin);
