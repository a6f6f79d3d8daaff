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
rig = static_library('rig', 'model.c', 'rig.c', 'scenario.c', dependencies: rig_deps)
rig_dep = declare_dependency(link_with: rig, dependencies: rig_deps)

# Meson's timeout is the only one, since it scales with the sanitizers.
check_env = gst_test_variables + {'CK_DEFAULT_TIMEOUT': '3600'}
foreach name, suites : {
  'random': [],
}
  test('element-' + name, executable('test-' + name, 'test-' + name + '.c', dependencies: rig_dep),
    env: check_env, depends: nsr_plugin, suite: ['element'] + suites, timeout: 300)
endforeach

if cc.has_argument('-fsanitize=fuzzer-no-link')
  executable('fuzz-element', 'fuzz.c',
    dependencies: rig_dep, link_args: '-fsanitize=fuzzer', build_by_default: false)
endif
