test('check example', nsr_check_example, env: gst_test_env, depends: nsr_plugin, suite: 'element')

tool_python = find_program('python3', required: get_option('tests'), disabler: true)
tool_test_env = environment(gst_test_variables)
tool_test_env.prepend('PATH', meson.project_build_root() / 'tools',
  meson.project_build_root() / 'examples')
# What a program that is not instrumented needs in order to load the plugin.
tool_test_env.set('NSR_PRELOAD', get_option('b_sanitize').contains('address')
  ? run_command(cc.cmd_array(), '-print-file-name=libasan.so', check: true).stdout().strip() : '')

foreach name, suites : {
  'list': [], 'inputs': [], 'outputs': [], 'safety': [], 'plot': [], 'examples': [], 'manual': [],
  'large': ['long'], 'install': ['install'],
}
  test(name, tool_python, args: ['-m', 'unittest', 'test_' + name],
    workdir: meson.current_source_dir(),
    env: tool_test_env,
    depends: [gst_nsr, gst_examples, nsr_plugin],
    suite: ['tool', suites],
    timeout: 600)
endforeach
