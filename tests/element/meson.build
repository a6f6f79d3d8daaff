gst_test_variables = {
  'GST_PLUGIN_PATH': nsr_plugin_dir,
  'GST_REGISTRY': meson.current_build_dir() / 'registry.bin',
}
if get_option('b_sanitize') != 'none'
  # The plugin scanner is not instrumented, so it cannot load the plugin.
  gst_test_variables += {'GST_REGISTRY_FORK': 'no'}
endif
gst_test_env = environment(gst_test_variables)
