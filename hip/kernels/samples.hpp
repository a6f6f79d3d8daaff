/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Loads samples at any alignment, and decodes them. A raw sample is its bytes, in the low end of
 * an integer whose other bytes may hold anything. */
#pragma once

#include "hip/kernels/jobs.h"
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

template <unsigned BYTES, unsigned BITS, NsrNumber NUMBER> struct StaticFormat {
  static constexpr unsigned SIZE = BYTES;
  static constexpr bool SHORT_INTEGER = NUMBER != NSR_FLOATING && BITS <= 16;

  static __device__ constexpr NsrEncoding encoding ()
  {
    return {BYTES, BITS, NUMBER};
  }
};

template <unsigned SIZE> struct Vector {
  static constexpr unsigned SAMPLES = NSR_VECTOR_SAMPLES (SIZE);
  static constexpr unsigned BYTES = SAMPLES * SIZE;
  static constexpr unsigned WORDS = BYTES / 4;

  unsigned words[WORDS];
};

template <unsigned SIZE>
DEVICE u64
vector_sample (const Vector<SIZE> &vector, unsigned index)
{
  const unsigned word = index * SIZE / 4;
  const unsigned skew = index * SIZE % 4;
  if (skew + SIZE <= 4)
    return vector.words[word] >> skew * 8;
  if (SIZE == 8)
    return (u64) vector.words[word + 1] << 32 | vector.words[word];
  return vector.words[word + 1] << (32 - skew * 8) % 32 | vector.words[word] >> skew * 8;
}

/* One load, from a multiple of 16. */
template <unsigned SIZE, Reading READING>
DEVICE Vector<SIZE>
load_aligned_vector (const unsigned char *address)
{
  const Quad quad = load_quad<READING> (address);
  Vector<SIZE> vector;
#pragma unroll
  for (unsigned i = 0; i < vector.WORDS; i++)
    vector.words[i] = quad.words[i];
  return vector;
}

/* Written in place, a choice between two elements becomes an index, and puts the array in memory.
 */
DEVICE unsigned
choose (bool first, unsigned a, unsigned b)
{
  return first ? a : b;
}

/* Reads each multiple of 16 bytes that holds part of the vector. */
template <unsigned SIZE, Reading READING>
DEVICE Vector<SIZE>
load_skewed_vector (const unsigned char *address)
{
  const unsigned skew = (u64) address % sizeof (Quad);
  const Quad *quads = (const Quad *) (address - skew);
  const Quad low = load_quad<READING> (quads);
  const Quad high = load_quad<READING> (quads + (skew + Vector<SIZE>::BYTES > sizeof (Quad)));
  unsigned words[8];
#pragma unroll
  for (unsigned i = 0; i < 8; i++)
    words[i] = i < 4 ? low.words[i] : high.words[i - 4];
#pragma unroll
  for (unsigned i = 0; i < 6; i++)
    words[i] = choose (skew & 8, words[i + 2], words[i]);
#pragma unroll
  for (unsigned i = 0; i < 5; i++)
    words[i] = choose (skew & 4, words[i + 1], words[i]);

  Vector<SIZE> vector;
#pragma unroll
  for (unsigned i = 0; i < vector.WORDS; i++)
    vector.words[i] = ((u64) words[i + 1] << 32 | words[i]) >> (skew * 8 % 32);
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

struct Strand {
  const unsigned char *address; /* of the first of NSR_LANE_FRAMES */
  unsigned step;
  unsigned present; /* a bit for each; the others are silence */
};

using LaneValues = double[NSR_LANE_FRAMES];

/* A bit for each of a lane's frames from `from` to `to`. */
DEVICE unsigned
lane_frames (int from, int to)
{
  const auto below = [] (int end) {
    return (1U << lesser<int> (greater (end, 0), NSR_LANE_FRAMES)) - 1;
  };
  return below (to) & ~below (from);
}

template <class Unit>
DEVICE Unit
load_unit (Strand strand, unsigned frame, Unit silence = 0)
{
  return strand.present >> frame & 1 ? *(const Unit *) (strand.address + frame * strand.step)
                                     : silence;
}

template <class Unit, class Raw>
DEVICE void
load_units (Strand strand, Raw (&raw)[NSR_LANE_FRAMES], Unit silence = 0)
{
#pragma unroll
  for (unsigned i = 0; i < NSR_LANE_FRAMES; i++)
    raw[i] = load_unit (strand, i, silence);
}

/* For samples of `SIZE` bytes that follow each other from a multiple of 16. */
template <unsigned SIZE, class Raw>
DEVICE void
load_vectors (const unsigned char *address, Raw (&raw)[NSR_LANE_FRAMES])
{
  constexpr unsigned SAMPLES = Vector<SIZE>::SAMPLES;
#pragma unroll
  for (unsigned first = 0; first < NSR_LANE_FRAMES; first += SAMPLES) {
    const Vector<SIZE> vector = load_aligned_vector<SIZE, READ_AGAIN> (address + first * SIZE);
#pragma unroll
    for (unsigned i = 0; i < SAMPLES; i++)
      raw[first + i] = vector_sample (vector, i);
  }
}

/* `Raw` has eight bytes if the samples do, and otherwise four. */
template <class Raw>
DEVICE void
load_strand (Strand strand, NsrEncoding encoding, bool aligned, Raw (&raw)[NSR_LANE_FRAMES])
{
  const unsigned size = encoding.size;
  if (size == sizeof (Raw) && aligned) {
    load_units<Raw> (strand, raw);
  } else if (size == 2 && aligned) {
    load_units<unsigned short> (strand, raw);
  } else {
    strand.address += size - 1;
    load_units<unsigned char> (strand, raw, raw_silence (encoding));
#pragma unroll 1
    for (unsigned byte = 1; byte < size; byte++) {
      strand.address--;
#pragma unroll
      for (unsigned i = 0; i < NSR_LANE_FRAMES; i++)
        raw[i] = raw[i] << 8 | load_unit<unsigned char> (strand, i);
    }
  }
}

template <class Raw>
DEVICE void
decode_each (const Raw (&raw)[NSR_LANE_FRAMES], NsrEncoding encoding, LaneValues &samples)
{
#pragma unroll
  for (unsigned i = 0; i < NSR_LANE_FRAMES; i++)
    samples[i] = decode (raw[i], encoding);
}

/* Each branch leaves the compiler one way to decode. */
template <class Raw>
DEVICE void
decode_strand (const Raw (&raw)[NSR_LANE_FRAMES], NsrEncoding encoding, LaneValues &samples)
{
  if (encoding.number != NSR_FLOATING)
    decode_each (raw, encoding, samples);
  else if (encoding.size == 2)
    decode_each (raw, {2, 16, NSR_FLOATING}, samples);
  else
    decode_each (raw, {sizeof (Raw), 8 * sizeof (Raw), NSR_FLOATING}, samples);
}
