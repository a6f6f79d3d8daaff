/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Loads samples at any alignment, and decodes them. A raw sample is its bytes, in the low end of
 * an integer whose other bytes may hold anything. */
#pragma once

#include "hip/kernels/scalar.hpp"

DEVICE unsigned
raw_silence (NsrEncoding encoding)
{
  return encoding.number == NSR_UNSIGNED ? 0x80808080U : 0;
}

DEVICE int
decode_integer (unsigned raw, NsrEncoding encoding)
{
  const unsigned unused = 32 - encoding.bits;
  return (int) ((raw ^ raw_silence (encoding)) << unused) >> unused;
}

/* The magnitude of a half: its fields, moved to a double's places, are off by a power of two. */
DEVICE double
decode_half (unsigned raw)
{
  const double magnitude = bit_cast<double> ((u64) (raw & 0x7fff) << 42) * power_of_two (1023 - 15);
  return (raw & 0x7c00) == 0x7c00 ? infinity () : magnitude;
}

/* The sample, up to its sign and before scaling. */
DEVICE double
decode (u64 raw, NsrEncoding encoding)
{
  if (encoding.number != NSR_FLOATING)
    return decode_integer (raw, encoding);
  if (encoding.size == 2)
    return decode_half (raw);
  return encoding.size == 4 ? bit_cast<float> ((unsigned) raw) : bit_cast<double> (raw);
}

/* Turns a sum of squares of decoded samples into an energy, without rounding. */
DEVICE double
energy_scale (NsrEncoding encoding)
{
  return encoding.number == NSR_FLOATING ? 1 : power_of_two (2 - 2 * (int) encoding.bits);
}

/* ---- Consecutive samples, for an encoding known at compile time ---- */

template <unsigned SIZE> struct Vector {
  static constexpr unsigned SAMPLES = NSR_VECTOR_SAMPLES (SIZE);
  static constexpr unsigned BYTES = SAMPLES * SIZE;
  static constexpr unsigned WORDS = BYTES / 4;

  unsigned words[WORDS];
};

struct alignas (16) Quad {
  unsigned words[4];
};

template <unsigned SIZE>
DEVICE u64
vector_sample (const Vector<SIZE> &vector, unsigned index)
{
  const unsigned word = index * SIZE / 4;
  const u64 next = word + 1 < vector.WORDS ? vector.words[word + 1] : 0;
  return (next << 32 | vector.words[word]) >> (index * SIZE % 4 * 8);
}

/* One load, from a multiple of 16. */
template <unsigned SIZE>
DEVICE Vector<SIZE>
load_aligned_vector (const unsigned char *address)
{
  const Quad quad = *(const Quad *) address;
  Vector<SIZE> vector;
#pragma unroll
  for (unsigned i = 0; i < vector.WORDS; i++)
    vector.words[i] = quad.words[i];
  return vector;
}

/* Reads every aligned word that holds part of the vector. */
template <unsigned SIZE>
DEVICE Vector<SIZE>
load_skewed_vector (const unsigned char *address)
{
  const unsigned skew = (u64) address % 4;
  const unsigned *words = (const unsigned *) (address - skew);
  Vector<SIZE> vector;
#pragma unroll
  for (unsigned i = 0; i < vector.WORDS; i++) {
    const u64 next = i + 1 < vector.WORDS || skew ? words[i + 1] : 0;
    vector.words[i] = (next << 32 | words[i]) >> (skew * 8 % 32);
  }
  return vector;
}

/* Reads no more than `bytes`, and takes the rest as silence. */
template <unsigned SIZE>
DEVICE Vector<SIZE>
load_partial_vector (const unsigned char *address, unsigned bytes, NsrEncoding encoding)
{
  Vector<SIZE> vector = {};
#pragma unroll
  for (unsigned i = 0; i < vector.BYTES; i++)
    vector.words[i / 4] |= (i < bytes ? address[i] : raw_silence (encoding) & 0xff) << (i % 4 * 8);
  return vector;
}

/* ---- One channel of consecutive frames, for an encoding known at run time ---- */

/* Frames `from` to `to` of a lane's NSR_LANE_FRAMES exist; the others are silence. */
struct Strand {
  const unsigned char *address; /* of frame 0 */
  unsigned step;
  unsigned from;
  unsigned to;
};

using RawSamples = u64[NSR_LANE_FRAMES];
using LaneValues = double[NSR_LANE_FRAMES];

template <class Unit>
DEVICE void
load_units (Strand strand, unsigned silence, RawSamples &raw)
{
#pragma unroll
  for (unsigned i = 0; i < NSR_LANE_FRAMES; i++) {
    const bool exists = i >= strand.from && i < strand.to;
    raw[i] = exists ? *(const Unit *) (strand.address + (u64) i * strand.step) : silence;
  }
}

DEVICE void
load_strand (Strand strand, NsrEncoding encoding, RawSamples &raw)
{
  const unsigned size = encoding.size;
  const bool aligned = ((u64) strand.address & (size - 1)) == 0;
  if (size == 4 && aligned) {
    load_units<unsigned> (strand, 0, raw);
  } else if (size == 2 && aligned) {
    load_units<unsigned short> (strand, 0, raw);
  } else if (size == 8 && aligned) {
    load_units<u64> (strand, 0, raw);
  } else {
    strand.address += size - 1;
    load_units<unsigned char> (strand, raw_silence (encoding), raw);
#pragma unroll 1
    for (unsigned byte = 1; byte < size; byte++) {
      strand.address--;
#pragma unroll
      for (unsigned i = 0; i < NSR_LANE_FRAMES; i++) {
        const bool exists = i >= strand.from && i < strand.to;
        raw[i] = raw[i] << 8 | (exists ? strand.address[(u64) i * strand.step] : 0);
      }
    }
  }
}

DEVICE void
square_each (const RawSamples &raw, NsrEncoding encoding, LaneValues &squares)
{
#pragma unroll
  for (unsigned i = 0; i < NSR_LANE_FRAMES; i++) {
    const double sample = decode (raw[i], encoding);
    squares[i] = sample * sample;
  }
}

/* The squares before scaling. Each branch leaves the compiler one way to decode. */
DEVICE void
square_samples (const RawSamples &raw, NsrEncoding encoding, LaneValues &squares)
{
  if (encoding.number != NSR_FLOATING)
    square_each (raw, encoding, squares);
  else if (encoding.size == 4)
    square_each (raw, {4, 32, NSR_FLOATING}, squares);
  else if (encoding.size == 2)
    square_each (raw, {2, 16, NSR_FLOATING}, squares);
  else
    square_each (raw, {8, 64, NSR_FLOATING}, squares);
}
