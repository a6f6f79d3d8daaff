/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* DC offsets under the automatic threshold: the frames that the host judges them by, and taking
 * them off. The result is that of nsr/level/subtract.c, to the bit. */
#pragma once

#include "hip/kernels/samples.hpp"
#include "hip/kernels/tiles.hpp"
#include "nsr/level/probe.h"

DEVICE u64
load_sample (const unsigned char *address, unsigned size)
{
  if (size == 4 && (u64) address % 4 == 0)
    return *(const unsigned *) address;
  u64 raw = 0;
#pragma unroll 2
  for (unsigned byte = 0; byte < size; byte++)
    raw |= (u64) address[byte] << 8 * byte;
  return raw;
}

DEVICE void
store_sample (unsigned char *address, unsigned size, u64 raw)
{
  if (size == 4 && (u64) address % 4 == 0)
    *(unsigned *) address = raw;
  else
    for (unsigned byte = 0; byte < size; byte++)
      address[byte] = raw >> 8 * byte;
}

/* A slice is a cell here, and each thread takes one. */
DEVICE void
gather_probes (const NsrProbeJob &job, const Tile &tile)
{
  const unsigned shift = tile.slice_shift, size = tile.encoding.size;
  if (threadIdx.x >= tile.frames >> shift)
    return;
  const unsigned frame = (threadIdx.x << shift) + NSR_PROBE_PLACE (threadIdx.x, 1U << shift);
  const u64 index = cell_index (job.tiling.audio, shift, tile, frame);
  for (unsigned channel = 0; channel < tile.channels; channel++)
    store_sample (
        job.probes + (index * tile.channels + channel) * size, size,
        load_sample (tile.data + channel * tile.channel_step + (u64) frame * frame_step (tile),
                     size));
}

/* Rounds the magnitude toward zero. */
DEVICE unsigned
encode_half (float value)
{
  const unsigned magnitude = bit_cast<unsigned> (value) & 0x7fffffff;
  if (magnitude >= 0x7f800000)
    return 0x7c00;
  if (bit_cast<float> (magnitude) < 0x1p-14F)
    return bit_cast<float> (magnitude) * 0x1p24F;
  return lesser ((magnitude >> 13) - ((127 - 15) << 10), 0x7bffU);
}

/* A zero stays zero, and integers saturate. A half loses its sign, which no energy needs. */
DEVICE u64
subtract (u64 raw, double offset, NsrEncoding encoding)
{
  const bool half = encoding.number == NSR_FLOATING && encoding.size == 2;
  const double sample = decode (raw, encoding) * (half && raw & 0x8000 ? -1 : 1);
  const double rest = sample == 0 ? 0 : sample - offset;
  if (encoding.number != NSR_FLOATING) {
    const double range = power_of_two (encoding.bits - 1);
    return (int) lesser (greater (rest, -range), range - 1) ^ raw_silence (encoding);
  }
  if (half)
    return encode_half (rest);
  return encoding.size == 4 ? bit_cast<unsigned> ((float) rest) : bit_cast<u64> (rest);
}

/* A tile is a group of cells here, so it has one offset for each channel. */
DEVICE void
subtract_offsets (const NsrSubtractJob &job, const Tile &tile)
{
  const NsrGpuAudio &audio = job.tiling.audio;
  const unsigned size = tile.encoding.size;
  const u64 index = cell_index (audio, tile.slice_shift + highest_bit (NSR_PROBES), tile, 0);
  unsigned char *result = job.result + (tile.data - audio.data);
  for (unsigned channel = 0; channel < tile.channels; channel++) {
    const double offset = job.offsets[index * tile.channels + channel];
    for (unsigned frame = threadIdx.x; frame < tile.frames; frame += NSR_THREADS) {
      const u64 place = channel * tile.channel_step + (u64) frame * frame_step (tile);
      store_sample (result + place, size,
                    subtract (load_sample (tile.data + place, size), offset, tile.encoding));
    }
  }
}
