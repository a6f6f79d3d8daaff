/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "nsr/speech/model.h"

#include <errno.h>
#include <glib/gstdio.h>

#include "nsr/speech/onnx.h"

#define DEFAULT_NAME "nsrdetect/silero_vad.onnx"
#define SOURCE_URL                                                                                 \
  "https://raw.githubusercontent.com/snakers4/silero-vad/v6.2/src/silero_vad/data/silero_vad.onnx"
#define SOURCE_SHA256 "1a153a22f4509e292a94e67d6f9b85e8deb25b4988682b7e174c65279d8788e3"
/* Over twice the size of Silero's files. Unpacking a foreign one can take far more than its size.
 */
#define MAX_FILE_SIZE (6 << 20)
#define ALIGNMENT 64

struct NsrSpeechModel {
  GStatBuf file;
  guint users;
  NsrWeights *weights;
  guint8 memory[sizeof (NsrWeights) + ALIGNMENT];
};

/* The first is the last one opened, which stays even without users: a program that takes one short
 * file after another would otherwise spend most of its time loading. */
static GSList *models;
G_LOCK_DEFINE_STATIC (models);

static gchar *
find_default (void)
{
  g_autofree gchar *own = g_build_filename (g_get_user_data_dir (), DEFAULT_NAME, NULL);

  if (!g_file_test (own, G_FILE_TEST_EXISTS))
    for (const gchar *const *folder = g_get_system_data_dirs (); *folder; folder++) {
      g_autofree gchar *shared = g_build_filename (*folder, DEFAULT_NAME, NULL);

      if (g_file_test (shared, G_FILE_TEST_EXISTS))
        return g_steal_pointer (&shared);
    }
  return g_steal_pointer (&own);
}

/* The file gets its name only once its checksum is right. */
static void
refuse_missing (const gchar *path, const gchar *shown, GError **error)
{
  g_autofree gchar *quoted = g_shell_quote (shown);

  g_set_error (error, NSR_ERROR, NSR_ERROR_MODEL,
               "there is no speech model at %s%s. This command fetches Silero VAD 6.2:\n"
               "f=%s; curl -fL --create-dirs -o \"$f.part\" " SOURCE_URL " && echo \"" SOURCE_SHA256
               "  $f.part\" | sha256sum -c && mv -- \"$f.part\" \"$f\"",
               shown, path ? "" : " or in another XDG data folder", quoted);
}

static gboolean
is_same_file (const GStatBuf *a, const GStatBuf *b)
{
  return a->st_dev == b->st_dev && a->st_ino == b->st_ino && a->st_size == b->st_size &&
         a->st_ctim.tv_sec == b->st_ctim.tv_sec && a->st_ctim.tv_nsec == b->st_ctim.tv_nsec;
}

static NsrSpeechModel *
load (const gchar *path, const GStatBuf *file, GError **error)
{
  g_autofree NsrSpeechModel *model = NULL;
  g_autofree gchar *contents = NULL;
  gsize size;

  if (!S_ISREG (file->st_mode) || file->st_size > MAX_FILE_SIZE) {
    g_set_error_literal (error, NSR_ERROR, NSR_ERROR_MODEL,
                         S_ISREG (file->st_mode) ? "it is too large" : "it is not a regular file");
    return NULL;
  }
  if (!g_file_get_contents (path, &contents, &size, error))
    return NULL;
  model = g_new0 (NsrSpeechModel, 1);
  model->file = *file;
  model->weights = (NsrWeights *) (model->memory + -(guintptr) model->memory % ALIGNMENT);
  if (!nsr_onnx_read ((const guint8 *) contents, size, model->weights, error))
    return NULL;
  return g_steal_pointer (&model);
}

static void
forget_unused (void)
{
  for (GSList **link = &models->next; *link;)
    if (((NsrSpeechModel *) (*link)->data)->users == 0) {
      g_free ((*link)->data);
      *link = g_slist_delete_link (*link, *link);
    } else {
      link = &(*link)->next;
    }
}

static NsrSpeechModel *
share (const gchar *path, const GStatBuf *file, GError **error)
{
  NsrSpeechModel *model = NULL;

  G_LOCK (models);
  for (GSList *link = models; link && !model; link = link->next)
    if (is_same_file (&((NsrSpeechModel *) link->data)->file, file))
      model = link->data;
  if (!model)
    model = load (path, file, error);
  if (model) {
    model->users++;
    models = g_slist_prepend (g_slist_remove (models, model), model);
    forget_unused ();
  }
  G_UNLOCK (models);
  return model;
}

NsrSpeechModel *
nsr_speech_model_open (const gchar *path, GError **error)
{
  const gchar *given = path && *path ? path : NULL;
  g_autofree gchar *found = given ? g_strdup (given) : find_default ();
  g_autofree gchar *shown = g_utf8_make_valid (found, -1);
  g_autoptr (GError) cause = NULL;
  NsrSpeechModel *model;
  GStatBuf file;

  if (g_stat (found, &file) != 0) {
    if (errno == ENOENT)
      refuse_missing (given, shown, error);
    else
      g_set_error (error, NSR_ERROR, NSR_ERROR_MODEL, "cannot read the speech model %s: %s", shown,
                   g_strerror (errno));
    return NULL;
  }
  model = share (found, &file, &cause);
  if (!model)
    g_set_error (error, NSR_ERROR, NSR_ERROR_MODEL, "cannot use %s as Silero VAD's model: %s",
                 shown, cause->message);
  return model;
}

NsrSpeechModel *
nsr_speech_model_ref (NsrSpeechModel *model)
{
  G_LOCK (models);
  model->users++;
  G_UNLOCK (models);
  return model;
}

void
nsr_speech_model_unref (NsrSpeechModel *model)
{
  G_LOCK (models);
  model->users--;
  forget_unused ();
  G_UNLOCK (models);
}

const NsrWeights *
nsr_speech_model_get_weights (const NsrSpeechModel *model)
{
  return model->weights;
}
