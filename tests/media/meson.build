foreach name, suites : {'inputs': [], 'large': ['long'], 'outputs': [], 'plot': []}
  test('tool-' + name, find_program('python3'),
    args: ['-m', 'unittest', 'test_' + name],
    workdir: meson.current_source_dir(),
    env: tool_test_env,
    depends: [gst_nsr, gst_examples, nsr_plugin],
    suite: ['tool', suites],
    timeout: 600)
endforeach
