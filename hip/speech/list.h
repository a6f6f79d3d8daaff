/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The speech detector's part of NSR_KERNELS. */
#pragma once

#define NSR_SPEECH_KERNELS(X)
