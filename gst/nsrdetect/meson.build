nsr_plugin = shared_module('gstnsrdetect',
  'action.c', 'analysis.c', 'buffers.c', 'gstnsrdetect.c', 'hold.c', 'messages.c', 'meta.c',
  'output.c', 'pinned.c', 'properties.c', 'queue.c', 'stream.c', 'timeline.c',
  dependencies: [gst_deps, nsr_internal_dep],
  gnu_symbol_visibility: 'hidden',
  # The plugin's copy of libnsr must not take the place of an application's.
  link_args: '-Wl,--exclude-libs,ALL',
  install: true,
  install_dir: get_option('libdir') / 'gstreamer-1.0')
nsr_plugin_dir = meson.current_build_dir()
