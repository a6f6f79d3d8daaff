/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Checks of the settings that callers give. Each sets NSR_ERROR_INVALID and names the limit. */
#pragma once

#include "nsr/nsr.h"

gboolean nsr_settings_check (const NsrSettings *settings, GError **error);
gboolean nsr_batch_settings_check (const NsrBatchSettings *settings, GError **error);
