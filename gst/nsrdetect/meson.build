nsr_plugin = shared_module('gstnsrdetect',
  'actor.c', 'backlog.c', 'buffers.c', 'controls.c', 'detection.c', 'fader.c', 'gstnsrdetect.c',
  'intake.c', 'items.c', 'messages.c', 'meta.c', 'pinned.c', 'policy.c', 'properties.c', 'ramp.c',
  'retimer.c', 'sender.c', 'snapshot.c', 'stream.c', 'timeline.c', 'times.c', 'watchdog.c',
  dependencies: [gst_deps, nsr_internal_dep],
  gnu_symbol_visibility: 'hidden',
  # The plugin's copy of libnsr must not take the place of an application's.
  link_args: '-Wl,--exclude-libs,ALL',
  install: true,
  install_dir: get_option('libdir') / 'gstreamer-1.0')
nsr_plugin_dir = meson.current_build_dir()
