/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "settings.h"

#include <math.h>

#include "error.h"

/* How the element's blurbs mark a time. */
#define TIME_MARK " (in nanoseconds)"

/* The commands set these, or have no use for them. */
static const gchar *const reserved[] = {"action", "attach-meta", "post-messages", "alarm-time",
                                        NULL};

static const struct {
  const gchar *suffix;
  GstClockTime length;
} time_units[] = {
    {"", GST_SECOND},         {"s", GST_SECOND},      {"ms", GST_MSECOND},      {"us", GST_USECOND},
    {"min", 60 * GST_SECOND}, {"m", 60 * GST_SECOND}, {"h", 3600 * GST_SECOND},
};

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

/* In the form that parse_value() reads. */
static gchar *
format_value (GParamSpec *spec, const GValue *value)
{
  if (G_IS_PARAM_SPEC_DOUBLE (spec))
    return g_strdup_printf ("%g", g_value_get_double (value));
  if (!is_time (spec))
    return gst_value_serialize (value);

  g_auto (GValue) number = G_VALUE_INIT;
  g_value_transform (value, g_value_init (&number, G_TYPE_DOUBLE));
  const gdouble time = g_value_get_double (&number);
  if (time <= 0)
    return g_strdup_printf ("%g", time);
  return time < GST_SECOND ? g_strdup_printf ("%gms", time / GST_MSECOND)
                           : g_strdup_printf ("%gs", time / GST_SECOND);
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
  if (G_IS_PARAM_SPEC_DOUBLE (spec))
    return g_strdup_printf ("a number from %g to %g", G_PARAM_SPEC_DOUBLE (spec)->minimum,
                            G_PARAM_SPEC_DOUBLE (spec)->maximum);

  const guint64 maximum = G_IS_PARAM_SPEC_UINT (spec) ? G_PARAM_SPEC_UINT (spec)->maximum
                          : G_IS_PARAM_SPEC_INT64 (spec)
                              ? (guint64) G_PARAM_SPEC_INT64 (spec)->maximum
                              : G_PARAM_SPEC_UINT64 (spec)->maximum;
  if (is_time (spec))
    return g_strdup_printf ("a time such as 0.5 or 500ms, up to %gs",
                            (gdouble) maximum / GST_SECOND);
  return g_strdup_printf ("a whole number up to %" G_GUINT64_FORMAT, maximum);
}

static gboolean
parse_time (const gchar *text, gdouble *nanoseconds)
{
  gchar *unit;
  const gdouble number = g_ascii_strtod (text, &unit);
  if (unit == text || !(number >= 0))
    return FALSE;
  unit += strspn (unit, " ");
  for (gsize i = 0; i < G_N_ELEMENTS (time_units); i++) {
    if (g_ascii_strcasecmp (unit, time_units[i].suffix) == 0) {
      *nanoseconds = round (number * time_units[i].length);
      return TRUE;
    }
  }
  return FALSE;
}

static gboolean
parse_value (GParamSpec *spec, const gchar *text, GValue *value)
{
  if (G_IS_PARAM_SPEC_DOUBLE (spec)) {
    gchar *unit;
    g_value_set_double (value, g_ascii_strtod (text, &unit));
    return unit != text && isfinite (g_value_get_double (value)) &&
           (!*unit || g_ascii_strcasecmp (unit, "dB") == 0);
  }
  /* GStreamer would wrap a negative number into an unsigned type. */
  if (!*text || (*text == '-' && !G_IS_PARAM_SPEC_INT64 (spec)))
    return FALSE;
  if (!is_time (spec) || g_str_equal (text, "-1"))
    return gst_value_deserialize (value, text);

  gdouble nanoseconds;
  if (!parse_time (text, &nanoseconds))
    return FALSE;
  g_autofree gchar *digits = g_strdup_printf ("%.0f", nanoseconds);
  return gst_value_deserialize (value, digits);
}

static gboolean
take_option (const gchar *option, const gchar *text, gpointer settings, GError **error)
{
  GParamSpec *spec = g_object_class_find_property (detector_class (), option + strlen ("--"));
  g_auto (GValue) value = G_VALUE_INIT;
  g_value_init (&value, spec->value_type);
  if (!parse_value (spec, text ? text : "true", &value) || g_param_value_validate (spec, &value)) {
    g_autofree gchar *valid = describe_valid_values (spec);
    return fail (error, "%s takes %s, not '%s'", option, valid, text);
  }
  gst_structure_set_value (settings, spec->name, &value);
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
    g_autofree gchar *preset = format_value (spec, g_param_spec_get_default_value (spec));
    entries[0].description = intern (g_strdup_printf ("%.*s [%s]", length, blurb, preset));
    entries[0].arg_description = G_IS_PARAM_SPEC_ENUM (spec)     ? intern (join_choices (spec))
                                 : G_IS_PARAM_SPEC_DOUBLE (spec) ? "DB"
                                 : is_time (spec)                ? "TIME"
                                                                 : "N";
  }
  g_option_group_add_entries (group, entries);
}

GOptionGroup *
settings_option_group (GstStructure *settings)
{
  GOptionGroup *group = g_option_group_new (NULL, NULL, NULL, settings, NULL);
  GObjectClass *class = detector_class ();
  guint count;
  g_autofree GParamSpec **specs = g_object_class_list_properties (class, &count);
  for (guint i = 0; i < count; i++) {
    if (specs[i]->owner_type == G_OBJECT_CLASS_TYPE (class) &&
        (specs[i]->flags & G_PARAM_WRITABLE) && !g_strv_contains (reserved, specs[i]->name))
      add_option (group, specs[i]);
  }
  return group;
}

GstElement *
settings_make_detector (const GstStructure *settings)
{
  GstElement *detector = gst_element_factory_make ("nsrdetect", NULL);
  for (gint i = 0; i < gst_structure_n_fields (settings); i++) {
    const gchar *name = gst_structure_nth_field_name (settings, i);
    g_object_set_property (G_OBJECT (detector), name, gst_structure_get_value (settings, name));
  }
  return detector;
}
