/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "nsr/cpu/cpu.h"

#include "nsr/speech/speech.h"

const NsrBackendTable nsr_cpu_backend = {
    .id = NSR_BACKEND_CPU,
    .new_engine = nsr_cpu_engine_new,
    .new_span_finder = nsr_cpu_span_finder_new,
    .new_clip_source = {[NSR_DETECTOR_LEVEL] = nsr_cpu_clip_source_new},
    .new_network = nsr_cpu_network_new,
};
