/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The settings that callers give: checks, which set NSR_ERROR_INVALID and name the limit, and what
 * follows from checked ones. */
#pragma once

#include "nsr/engine.h"

gboolean nsr_settings_check (const NsrSettings *settings, GError **error);
gboolean nsr_batch_settings_check (const NsrBatchSettings *settings, GError **error);
/* Refuses what nsr_detector_update() cannot change. */
gboolean nsr_settings_check_change (const NsrSettings *from, const NsrSettings *to, GError **error);

NsrShape nsr_settings_get_shape (const NsrSettings *settings);
/* Whether the threshold follows the audio. */
gboolean nsr_settings_is_automatic (const NsrSettings *settings);
/* The threshold if it does not, and otherwise the lowest that it may take. */
gdouble nsr_settings_get_fixed_threshold (const NsrSettings *settings);
/* Settings under which the level finds nothing, for when only its grid is wanted. */
NsrSettings nsr_settings_for_grid (const NsrSettings *settings);
