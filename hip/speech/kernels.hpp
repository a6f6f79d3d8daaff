/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The speech detector's kernels, as the host finds them by name. */
#pragma once

#include "hip/kernels/platform.hpp"
