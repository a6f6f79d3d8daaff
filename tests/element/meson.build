gst_test_variables = {
  'GST_PLUGIN_PATH': nsr_plugin_dir,
  'GST_REGISTRY': meson.current_build_dir() / 'registry.bin',
}
if get_option('b_sanitize') != 'none'
  # The plugin scanner is not instrumented, so it cannot load the plugin.
  gst_test_variables += {'GST_REGISTRY_FORK': 'no'}
endif
gst_test_env = environment(gst_test_variables)

gst_check_dep = dependency('gstreamer-check-1.0', version: '>= 1.20')
rig_deps = [gst_deps, gst_check_dep, test_support_dep]
rig = static_library('rig',
  'model.c', 'model-output.c', 'model-regions.c', 'rig.c', 'scenario.c', 'scenario-properties.c',
  dependencies: rig_deps)
rig_dep = declare_dependency(link_with: rig, dependencies: rig_deps)
gst_sanitizers_dep = declare_dependency(sources: 'sanitizers.c',
  compile_args: [
    get_option('b_sanitize').contains('address') ? '-DNSR_ASAN' : [],
    get_option('b_sanitize').contains('thread') ? '-DNSR_TSAN' : [],
  ],
  dependencies: [gst_deps, cc.find_library('dl', required: false)])

check_env = gst_test_variables + {
  # Meson's timeout is the one that counts, since it scales with the sanitizers.
  'CK_DEFAULT_TIMEOUT': '3600',
  # Caches of freed memory would blur what the heap is measured to hold.
  'G_SLICE': 'always-malloc',
  'GLIBC_TUNABLES': 'glibc.malloc.tcache_count=0:glibc.malloc.arena_max=1',
}
if get_option('b_sanitize') != 'none'
  # GLib leaks its table of quarks when many plugins make it grow, and only the tracer is needed.
  system_plugins = dependency('gstreamer-1.0').get_variable('pluginsdir')
  configure_file(input: system_plugins / 'libgstcoretracers.so', output: '@PLAINNAME@', copy: true)
  check_env += {
    'GST_PLUGIN_SYSTEM_PATH_1_0': meson.current_build_dir(),
    'GST_REGISTRY': meson.current_build_dir() / 'tracer-registry.bin',
  }
endif
foreach name, suites : {
  'actions': [],
  'changes': [],
  'events': [],
  'fades': [],
  'limits': [],
  'long': ['long'],
  'memory': [],
  'messages': [],
  'queries': [],
  'random': [],
  'skip': [],
  'stalls': ['threads'],
  'threads': ['threads'],
  'time': [],
}
  test('element-' + name,
    executable('test-' + name, 'test-' + name + '.c', dependencies: [rig_dep, gst_sanitizers_dep]),
    env: check_env, depends: nsr_plugin, suite: ['element'] + suites, timeout: 300)
endforeach

element_gpu_test = executable('test-gpu', 'test-gpu.c', dependencies: [rig_dep, gst_sanitizers_dep])

if cc.has_argument('-fsanitize=fuzzer-no-link')
  executable('fuzz-element', 'fuzz.c',
    dependencies: rig_dep, link_args: '-fsanitize=fuzzer', build_by_default: false)
endif
