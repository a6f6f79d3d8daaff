/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The benchmarks' own kernels: the plain read that is the limit, and the maker of their audio. */
#include "bench/gpu/signal.h"
#include "hip/kernels/samples.hpp"

#ifdef __NVCC__
#define SINE sinf
#else
#define SINE __builtin_sinf
#endif

__device__ unsigned read_result;

KERNEL (4)
bench_read (const PlainRead reading)
{
  const u64 first = (u64) blockIdx.x * NSR_THREADS * READ_VECTORS + threadIdx.x;
  Quad quads[READ_VECTORS] = {};
#pragma unroll
  for (unsigned i = 0; i < READ_VECTORS; i++)
    if (first + i * NSR_THREADS < reading.size / sizeof (Quad))
      quads[i] = ((const Quad *) reading.data)[first + i * NSR_THREADS];

  unsigned sum = 0;
#pragma unroll
  for (const Quad &quad : quads)
    sum += quad.words[0] ^ quad.words[1] ^ quad.words[2] ^ quad.words[3];
  if (sum == 0x12345678)
    read_result = sum;
}

/* From -1 to 1. */
DEVICE float
noise (u64 seed)
{
  seed = (seed + 1) * 0x9e3779b97f4a7c15;
  seed = (seed ^ seed >> 31) * 0xd6e8feb86659fd93;
  return (int) (seed >> 32) / 2147483648.F;
}

constexpr float BACKGROUND = 5e-5F;

DEVICE float
tone (u64 frame)
{
  return 0.5F * SINE (6.2831853F * (frame % 400 * 11) / 400);
}

DEVICE bool
is_at_end (u64 frame, u64 frames)
{
  return frame < frames / 10 || frame >= frames - frames / 10;
}

DEVICE float
speech_envelope (u64 clip, u64 frame, u64 frames)
{
  constexpr unsigned SYLLABLE = 4000;
  const float stress = noise (~(clip << 32 | frame / SYLLABLE));
  if (is_at_end (frame, frames) || stress < -0.5F)
    return BACKGROUND;
  return BACKGROUND + 0.3F * (0.7F + stress) * SINE (3.14159F * (frame % SYLLABLE) / SYLLABLE);
}

DEVICE float
sample_at (const Generation &signal, u64 index)
{
  const u64 clip = index / signal.channels / signal.clip_frames;
  const u64 frame = index / signal.channels % signal.clip_frames;
  switch (signal.sound) {
  case SOUND_SPEECH:
    return speech_envelope (clip, frame, signal.clip_frames) * noise (index);
  case SOUND_RECORDED:
    return signal.recording[(clip * 1000003 + index % signal.channels * 997 + 3 * frame) %
                            signal.recording_frames];
  case SOUND_TONE:
    return tone (frame);
  case SOUND_BEEP:
    return is_at_end (frame, signal.clip_frames) ? BACKGROUND * noise (index) : tone (frame);
  case SOUND_HOVERING:
    return frame - signal.clip_frames / 2 < 4096 ? 1 : noise (index) < 0 ? -0.99e-3F : 0.99e-3F;
  case SOUND_NOISE:
    return 0.5F * noise (index);
  case SOUND_DENORMALS:
    return 1e-40F * noise (index);
  default:
    return 0;
  }
}

DEVICE u64
encode (float sample, NsrEncoding encoding)
{
  const unsigned bits = bit_cast<unsigned> (sample);
  if (encoding.number != NSR_FLOATING)
    return (i64) (sample * (power_of_two (encoding.bits - 1) - 1)) ^ raw_silence (encoding);
  if (encoding.size == 2)
    return (bits >> 16 & 0x8000) | (bit_cast<unsigned> (sample * 0x1p-112F) >> 13 & 0x7fff);
  return encoding.size == 4 ? bits : bit_cast<u64> ((double) sample);
}

KERNEL (4)
bench_generate (const Generation signal)
{
  const u64 index = (u64) blockIdx.x * NSR_THREADS + threadIdx.x;
  if (index >= signal.frames * signal.channels)
    return;
  const u64 raw = encode (sample_at (signal, index), signal.encoding);
  for (unsigned byte = 0; byte < signal.encoding.size; byte++)
    signal.data[index * signal.encoding.size + byte] = raw >> 8 * byte;
}
