/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "property-options.h"

#include <math.h>

#include "fail.h"
#include "options.h"
#include "typed-time.h"

/* How the element's blurbs mark a time. */
#define TIME_MARK " (in nanoseconds)"

/* The commands set these, or have no use for them. */
static const gchar *const reserved[] = {"action",     "attach-meta", "post-messages",
                                        "alarm-time", "peak-only",   NULL};

static GObjectClass *
detector_class (void)
{
  g_autoptr (GstElementFactory) factory = gst_element_factory_find ("nsrdetect");
  return g_type_class_ref (gst_element_factory_get_element_type (factory));
}

static gboolean
is_time (GParamSpec *spec)
{
  return g_str_has_suffix (g_param_spec_get_blurb (spec), TIME_MARK);
}

/* The unit of a number that is no time, as its blurb names it; or NULL. */
static const gchar *
unit_of (GParamSpec *spec)
{
  const gchar *blurb = g_param_spec_get_blurb (spec);
  return strstr (blurb, " dB") ? "DB" : strstr (blurb, " Hz") ? "HZ" : NULL;
}

static gchar *
format_time (gdouble time)
{
  if (time <= 0)
    return g_strdup_printf ("%g", time);
  return time < GST_SECOND ? g_strdup_printf ("%gms", time / GST_MSECOND)
                           : g_strdup_printf ("%gs", time / GST_SECOND);
}

/* In the form that parse_value() reads, or NULL if there is nothing to show. */
static gchar *
format_default (GParamSpec *spec)
{
  const GValue *value = g_param_spec_get_default_value (spec);
  if (G_IS_PARAM_SPEC_STRING (spec))
    return NULL;
  if (G_IS_PARAM_SPEC_ENUM (spec))
    return gst_value_serialize (value);
  /* Its default counts only once the automatic threshold is turned off. */
  if (g_str_equal (spec->name, "threshold"))
    return NULL;

  g_auto (GValue) number = G_VALUE_INIT;
  g_value_transform (value, g_value_init (&number, G_TYPE_DOUBLE));
  return is_time (spec) ? format_time (g_value_get_double (&number))
                        : g_strdup_printf ("%.15g", g_value_get_double (&number));
}

static gchar *
join_choices (GParamSpec *spec)
{
  const GEnumClass *choices = G_PARAM_SPEC_ENUM (spec)->enum_class;
  GString *text = g_string_new (NULL);
  for (guint i = 0; i < choices->n_values; i++)
    g_string_append_printf (text, "%s%s", i ? "|" : "", choices->values[i].value_nick);
  return g_string_free (text, FALSE);
}

static gchar *
describe_valid_values (GParamSpec *spec)
{
  if (G_IS_PARAM_SPEC_ENUM (spec))
    return join_choices (spec);
  if (G_IS_PARAM_SPEC_STRING (spec))
    return g_strdup ("the name of a file");
  if (G_IS_PARAM_SPEC_DOUBLE (spec))
    return g_strdup_printf ("a number from %g to %g", G_PARAM_SPEC_DOUBLE (spec)->minimum,
                            G_PARAM_SPEC_DOUBLE (spec)->maximum);
  if (G_IS_PARAM_SPEC_INT (spec))
    return g_strdup_printf ("a whole number from %d to %d", G_PARAM_SPEC_INT (spec)->minimum,
                            G_PARAM_SPEC_INT (spec)->maximum);

  const guint64 maximum = G_IS_PARAM_SPEC_UINT (spec) ? G_PARAM_SPEC_UINT (spec)->maximum
                          : G_IS_PARAM_SPEC_INT64 (spec)
                              ? (guint64) G_PARAM_SPEC_INT64 (spec)->maximum
                              : G_PARAM_SPEC_UINT64 (spec)->maximum;
  if (!is_time (spec))
    return g_strdup_printf ("a whole number up to %" G_GUINT64_FORMAT, maximum);
  if (maximum >= G_MAXINT64)
    return g_strdup ("a time such as 0.5 or 500ms");
  return g_strdup_printf ("a time such as 0.5 or 500ms, up to %gs", (gdouble) maximum / GST_SECOND);
}

static gboolean
parse_value (GParamSpec *spec, const gchar *text, GValue *value)
{
  if (!*text)
    return FALSE;
  if (G_IS_PARAM_SPEC_STRING (spec)) {
    g_value_set_string (value, text);
    return TRUE;
  }
  if (G_IS_PARAM_SPEC_DOUBLE (spec)) {
    gchar *unit;
    g_value_set_double (value, g_ascii_strtod (text, &unit));
    return unit != text && isfinite (g_value_get_double (value)) &&
           (!*unit || (unit_of (spec) && g_ascii_strcasecmp (unit, unit_of (spec)) == 0));
  }
  /* GStreamer would wrap a negative number into an unsigned type. */
  if (*text == '-' && !G_IS_PARAM_SPEC_INT64 (spec) && !G_IS_PARAM_SPEC_INT (spec))
    return FALSE;
  if (!is_time (spec) || g_str_equal (text, "-1"))
    return gst_value_deserialize (value, text);

  GstClockTime time;
  if (!parse_time (text, &time))
    return FALSE;
  g_autofree gchar *digits = g_strdup_printf ("%" G_GUINT64_FORMAT, time);
  return gst_value_deserialize (value, digits);
}

static gboolean
take_option (const gchar *option, const gchar *text, gpointer data, GError **error)
{
  const Options *options = data;
  GParamSpec *spec = g_object_class_find_property (detector_class (), option + strlen ("--"));
  g_auto (GValue) value = G_VALUE_INIT;
  g_value_init (&value, spec->value_type);
  if (!parse_value (spec, text ? text : "true", &value) || g_param_value_validate (spec, &value)) {
    g_autofree gchar *valid = describe_valid_values (spec);
    return fail (error, "%s takes %s, not '%s'", option, valid, text);
  }
  gst_structure_set_value (options->settings, spec->name, &value);
  return TRUE;
}

/* GOption keeps the strings of an entry without copying them. */
static const gchar *
intern (gchar *text)
{
  const gchar *interned = g_intern_string (text);
  g_free (text);
  return interned;
}

static const gchar *
name_value (GParamSpec *spec)
{
  if (G_IS_PARAM_SPEC_ENUM (spec))
    return intern (join_choices (spec));
  if (G_IS_PARAM_SPEC_STRING (spec))
    return "FILE";
  return is_time (spec) ? "TIME" : unit_of (spec) ? unit_of (spec) : "N";
}

static void
add_option (GOptionGroup *group, GParamSpec *spec)
{
  const gchar *blurb = g_param_spec_get_blurb (spec);
  GOptionEntry entries[2] = {{.long_name = spec->name,
                              .arg = G_OPTION_ARG_CALLBACK,
                              .arg_data = take_option,
                              .description = blurb}};
  if (G_IS_PARAM_SPEC_BOOLEAN (spec)) {
    entries[0].flags = G_OPTION_FLAG_NO_ARG;
  } else {
    const gint length = strlen (blurb) - (is_time (spec) ? strlen (TIME_MARK) : 0);
    g_autofree gchar *preset = format_default (spec);
    if (preset)
      entries[0].description = intern (g_strdup_printf ("%.*s [%s]", length, blurb, preset));
    entries[0].flags = G_IS_PARAM_SPEC_STRING (spec) ? G_OPTION_FLAG_FILENAME : 0;
    entries[0].arg_description = name_value (spec);
  }
  g_option_group_add_entries (group, entries);
}

void
property_options_add (GOptionGroup *group)
{
  GObjectClass *class = detector_class ();
  guint count;
  g_autofree GParamSpec **specs = g_object_class_list_properties (class, &count);
  for (guint i = 0; i < count; i++) {
    if (specs[i]->owner_type == G_OBJECT_CLASS_TYPE (class) &&
        (specs[i]->flags & G_PARAM_WRITABLE) && !g_strv_contains (reserved, specs[i]->name))
      add_option (group, specs[i]);
  }
}

gboolean
property_is_switch (const gchar *name)
{
  GParamSpec *spec = g_object_class_find_property (detector_class (), name);
  return spec && G_IS_PARAM_SPEC_BOOLEAN (spec);
}
