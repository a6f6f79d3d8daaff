/* SPDX-License-Identifier: LGPL-2.1-or-later */
#define _GNU_SOURCE
#include "hip/library.h"

#include <dlfcn.h>
#include <glob.h>
#include <stdlib.h>
#include <string.h>

/* The newest first. */
static const gchar *const rocm_names[] = {"libamdhip64.so.7", "libamdhip64.so.6",
                                          "libamdhip64.so.5"};

static gint
compare_newest_first (gconstpointer a, gconstpointer b)
{
  return strverscmp (*(gchar *const *) b, *(gchar *const *) a);
}

static void
add_matches (GPtrArray *names, const gchar *folder_pattern, const gchar *name)
{
  g_autofree gchar *pattern = g_build_filename (folder_pattern, name, NULL);
  glob_t found;

  if (glob (pattern, GLOB_NOSORT, NULL, &found) == 0) {
    qsort (found.gl_pathv, found.gl_pathc, sizeof *found.gl_pathv, compare_newest_first);
    for (gsize i = 0; i < found.gl_pathc; i++)
      g_ptr_array_add (names, g_strdup (found.gl_pathv[i]));
  }
  globfree (&found);
}

/* The libraries are in lib or, with newer ROCm, in core-X.Y/lib. */
static void
add_installation (GPtrArray *names, const gchar *root_pattern, const gchar *name)
{
  g_autofree gchar *plain = g_build_filename (root_pattern, "lib", NULL);
  g_autofree gchar *core = g_build_filename (root_pattern, "core*", "lib", NULL);

  add_matches (names, plain, name);
  add_matches (names, core, name);
}

/* ROCm's own packages do not always tell the dynamic linker where they are. */
static void
add_rocm_names (GPtrArray *names)
{
  const gchar *chosen = g_getenv ("ROCM_PATH");

  for (gsize i = 0; chosen && *chosen && i < G_N_ELEMENTS (rocm_names); i++)
    add_installation (names, chosen, rocm_names[i]);
  for (gsize i = 0; i < G_N_ELEMENTS (rocm_names); i++) {
    g_ptr_array_add (names, g_strdup (rocm_names[i]));
    add_installation (names, "/opt/rocm", rocm_names[i]);
    add_installation (names, "/opt/rocm-*", rocm_names[i]);
  }
}

/* One that the program has loaded comes first: its streams and pointers mean nothing to another.
 * PyTorch's wheels bring one whose name has no number. */
static gpointer
open_loaded_rocm (void)
{
  gpointer library = NULL;

  for (gsize i = 0; !library && i < G_N_ELEMENTS (rocm_names); i++)
    library = dlopen (rocm_names[i], RTLD_NOW | RTLD_NOLOAD);
  return library ? library : dlopen ("libamdhip64.so", RTLD_NOW | RTLD_NOLOAD);
}

static gpointer
open_rocm (GError **error)
{
  g_autoptr (GPtrArray) names = g_ptr_array_new_with_free_func (g_free);
  g_autofree gchar *damage = NULL;
  gpointer library = open_loaded_rocm ();

  if (!library)
    add_rocm_names (names);
  for (guint i = 0; !library && i < names->len; i++) {
    const gchar *name = names->pdata[i], *reason;

    library = dlopen (name, RTLD_NOW);
    reason = library ? NULL : dlerror ();
    /* A reason that starts with another name is about something that the library needs. */
    if (reason && !damage && (strchr (name, '/') || !g_str_has_prefix (reason, name)))
      damage = g_strdup (reason);
  }
  if (!library)
    g_set_error (error, NSR_ERROR, NSR_ERROR_NO_GPU, "cannot load ROCm 5, 6 or 7 (%s)",
                 damage ? damage
                        : "libamdhip64 is not in the library path, $ROCM_PATH or /opt/rocm");
  return library;
}

gpointer
nsr_library_open (NsrVendor vendor, GError **error)
{
  gpointer library;

  if (vendor == NSR_VENDOR_AMD)
    return open_rocm (error);
  library = dlopen ("libcuda.so.1", RTLD_NOW);
  if (!library)
    g_set_error (error, NSR_ERROR, NSR_ERROR_NO_GPU, "cannot load the driver (%s)", dlerror ());
  return library;
}
