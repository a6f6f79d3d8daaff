/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Packets are gathered into bundles, and each bundle goes to a lane: a codec with a thread of its
 * own. Where a codec remembers only its last few packets, bundles take turns among several lanes,
 * and a lane first decodes those few again to reach the same state. Otherwise one lane decodes
 * everything, while the caller's thread demuxes and detects. */
#include "decoder.h"

#include "fail.h"

/* Threads cost more than they save on shorter inputs. */
#define PACKETS_BEFORE_THREADS 256
/* On the caller's thread, and on a lane's. */
#define SHORT_BUNDLE_FRAMES (1 << 14)
#define BUNDLE_FRAMES (1 << 18)
#define MOST_BUNDLE_PACKETS 512
#define BUNDLES_A_LANE 3
/* Beyond this the caller's thread cannot keep up. */
#define MOST_LANES 6

/* An MPEG audio frame may begin this far back in the payload of earlier ones (ISO 11172-3,
 * main_data_begin), each of which has at most this much that is not payload. */
#define MPEG_RESERVOIR 511
#define MPEG_OVERHEAD 38

typedef struct {
  GPtrArray *packets; /* a NULL one ends the stream */
  guint repeated;     /* the first so many only bring the codec's state up to date */
  GArray *results;
  guint taken;
} Bundle;

typedef struct {
  Codec *codec;
  GThreadPool *thread;
  GAsyncQueue *finished;
} Lane;

struct Decoder {
  Container *container;
  Lane lanes[MOST_LANES];
  guint lane_count; /* 0 if all is done on the caller's thread */
  guint lane;       /* of the latest bundle */
  gboolean bound_to_lane;
  GQueue awaited;    /* the lane of each bundle under way */
  GPtrArray *memory; /* the last packets of the latest bundle */
  Bundle *current;
  gboolean ended;

  guint64 packets, frames;
};

/* ---- Bundles ---- */

static GPtrArray *
new_packets (void)
{
  return g_ptr_array_new_with_free_func ((GDestroyNotify) ffmpeg_free_packet);
}

static Bundle *
bundle_new (GPtrArray *repeated)
{
  Bundle *self = g_new0 (Bundle, 1);
  self->packets = repeated;
  self->repeated = repeated->len;
  self->results = decoded_array_new ();
  return self;
}

static void
bundle_free (Bundle *self)
{
  g_ptr_array_unref (self->packets);
  g_array_unref (self->results);
  g_free (self);
}

static void
bundle_decode (Bundle *self, const Lane *lane)
{
  for (guint i = 0; i < self->packets->len; i++) {
    const guint later = i < self->repeated ? 0 : self->packets->len - 1 - i;
    codec_decode (lane->codec, self->packets->pdata[i], later, self->results);
    if (i < self->repeated)
      g_array_set_size (self->results, 0);
  }
}

/* ---- What a codec remembers ---- */

/* How many of the last of `packets` decide the codec's state, or -1 if earlier ones do too. AAC,
 * AC-3, MP2 and Opus never forget: they draw noise from a generator, carry rounding errors on, or
 * predict from all the past. */
static gint
count_remembered (enum AVCodecID codec, const GPtrArray *packets)
{
  switch (codec) {
  case AV_CODEC_ID_FLAC:
  case AV_CODEC_ID_ALAC:
    return 0;
  case AV_CODEC_ID_VORBIS:
    return packets->len >= 2 ? 2 : -1;
  case AV_CODEC_ID_MP3:
    /* The transform and the filter bank reach into three frames, and the first needs its
     * reservoir. Twice that, from at least two frames, allows for a damaged one. */
    for (gint count = 4, payload = 0; count <= (gint) packets->len; count++) {
      const AVPacket *packet = packets->pdata[packets->len - count];
      payload += CLAMP (packet->size - MPEG_OVERHEAD, 0, MPEG_RESERVOIR);
      if (payload >= 2 * MPEG_RESERVOIR)
        return count;
    }
    return -1;
  default:
    return -1;
  }
}

/* New headers, or an order to skip audio, which only the lane that sees them would know of. */
static gboolean
has_lasting_effect (enum AVCodecID codec, const AVPacket *packet)
{
  return packet->side_data_elems > 0 || (codec == AV_CODEC_ID_VORBIS && (packet->data[0] & 1));
}

/* ---- Lanes ---- */

static void
run_lane (gpointer bundle, gpointer data)
{
  Lane *lane = data;
  bundle_decode (bundle, lane);
  g_async_queue_push (lane->finished, bundle);
}

/* FALSE if the lane cannot be had, as when memory is capped. */
static gboolean
prepare_lane (Decoder *self, guint index)
{
  Lane *lane = &self->lanes[index];
  if (lane->thread)
    return TRUE;
  gint code;
  if (!lane->codec && !(lane->codec = codec_open (self->container->audio, &code)))
    return FALSE;
  g_autoptr (GError) error = NULL;
  GThreadPool *thread = g_thread_pool_new (run_lane, lane, 1, TRUE, &error);
  if (error) {
    if (thread)
      g_thread_pool_free (thread, TRUE, TRUE);
    return FALSE;
  }
  lane->finished = g_async_queue_new_full ((GDestroyNotify) bundle_free);
  lane->thread = thread;
  return TRUE;
}

static void
add_packet (Decoder *self, Bundle *bundle)
{
  AVPacket *packet = container_read (self->container);
  g_ptr_array_add (bundle->packets, packet);
  self->ended = !packet;
  /* Effects on the first audio are over before threads start. */
  if (packet && self->frames > 0 &&
      has_lasting_effect (self->container->audio->codecpar->codec_id, packet))
    self->bound_to_lane = TRUE;
}

/* With about so many frames, going by the packets so far, and with one packet at least. */
static void
fill_bundle (Decoder *self, Bundle *bundle, guint64 frames)
{
  const guint64 count = self->frames ? frames * self->packets / self->frames : 0;
  for (guint i = 0; i < CLAMP (count, 1, MOST_BUNDLE_PACKETS) && !self->ended; i++)
    add_packet (self, bundle);
}

static void
send_bundle (Decoder *self)
{
  const guint next = (self->lane + 1) % self->lane_count;
  const gboolean moves =
      self->memory && !self->bound_to_lane && next != self->lane && prepare_lane (self, next);
  if (moves)
    self->lane = next;
  Bundle *bundle = bundle_new (moves ? g_steal_pointer (&self->memory) : new_packets ());
  g_clear_pointer (&self->memory, g_ptr_array_unref);

  fill_bundle (self, bundle, BUNDLE_FRAMES);

  const GPtrArray *packets = bundle->packets;
  const gint remembered =
      self->ended ? -1 : count_remembered (self->container->audio->codecpar->codec_id, packets);
  if (remembered >= 0) {
    self->memory = new_packets ();
    for (guint i = packets->len - remembered; i < packets->len; i++)
      g_ptr_array_add (self->memory, ffmpeg_allocated (av_packet_clone (packets->pdata[i])));
  }
  g_queue_push_tail (&self->awaited, &self->lanes[self->lane]);
  g_thread_pool_push (self->lanes[self->lane].thread, bundle, NULL);
}

static Bundle *
next_bundle (Decoder *self)
{
  if (self->lane_count > 0 && self->packets >= PACKETS_BEFORE_THREADS && !prepare_lane (self, 0))
    self->lane_count = 0;
  if (self->lanes[0].thread) {
    while (!self->ended && self->awaited.length < BUNDLES_A_LANE * self->lane_count)
      send_bundle (self);
    const Lane *lane = g_queue_pop_head (&self->awaited);
    return lane ? g_async_queue_pop (lane->finished) : NULL;
  }
  if (self->ended)
    return NULL;
  Bundle *bundle = bundle_new (new_packets ());
  /* Reading ahead would hold up a live pipe. */
  fill_bundle (self, bundle,
               input_bytes_is_pipe (self->container->bytes) ? 0 : SHORT_BUNDLE_FRAMES);
  bundle_decode (bundle, &self->lanes[0]);
  return bundle;
}

Decoder *
decoder_new (Container *container, guint threads, GError **error)
{
  const enum AVCodecID id = container->audio->codecpar->codec_id;
  const AVCodec *codec = avcodec_find_decoder (id);
  if (!codec) {
    fail (error, "FFmpeg has no decoder for its audio (%s)", avcodec_get_name (id));
    return NULL;
  }
  Decoder *self = g_new0 (Decoder, 1);
  self->container = container;
  /* PCM is hardly decoded at all. */
  if (threads > 1 && !input_bytes_is_pipe (container->bytes) &&
      av_get_exact_bits_per_sample (id) < 8)
    self->lane_count = MIN (threads, MOST_LANES);
  ffmpeg_forget_cause ();
  gint code;
  if (!(self->lanes[0].codec = codec_open (container->audio, &code))) {
    fail (error, "is corrupt (%s): %s", codec->name, ffmpeg_cause (code));
    g_clear_pointer (&self, decoder_free);
  }
  return self;
}

void
decoder_free (Decoder *self)
{
  for (Lane *lane = self->lanes; lane < self->lanes + MOST_LANES; lane++) {
    if (lane->thread) {
      g_thread_pool_free (lane->thread, FALSE, TRUE);
      g_async_queue_unref (lane->finished);
    }
    g_clear_pointer (&lane->codec, codec_free);
  }
  g_queue_clear (&self->awaited);
  g_clear_pointer (&self->memory, g_ptr_array_unref);
  g_clear_pointer (&self->current, bundle_free);
  g_free (self);
}

gboolean
decoder_read (Decoder *self, Decoded *next)
{
  while (self->current || (self->current = next_bundle (self))) {
    Bundle *bundle = self->current;
    if (bundle->taken < bundle->results->len) {
      Decoded *result = &g_array_index (bundle->results, Decoded, bundle->taken++);
      *next = *result;
      *result = (Decoded){0};
      self->packets += next->packets;
      self->frames += next->frames;
      return TRUE;
    }
    g_clear_pointer (&self->current, bundle_free);
  }
  return FALSE;
}
