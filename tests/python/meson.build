if not has_python
  subdir_done()
endif

python_test_env = gst_test_variables + {
  'PYTHONPATH': meson.project_build_root() / 'python',
  'PYTHONDONTWRITEBYTECODE': '1',
}
if have_speech
  python_test_env += {'NSR_TEST_TONE_MODEL': tone_model.full_path()}
endif
if get_option('b_sanitize').contains('address')
  # Python is not instrumented, and does not free everything as it exits.
  python_test_env += {
    'NSR_PRELOAD': run_command(cc.cmd_array(), '-print-file-name=libasan.so', check: true).stdout().strip(),
    'ASAN_OPTIONS': 'detect_leaks=0',
  }
endif

# NSR_TEST_PYTHON names another Python to run them, such as one that has PyTorch and librosa.
run_python = 'LD_PRELOAD=$NSR_PRELOAD exec "${NSR_TEST_PYTHON:-$0}" "$1"'
foreach name, suites : {
  'arrays': ['python-peers'],
  'calls': ['python-peers'],
  'element': [],
  'gpu': ['gpu'],
  'guide_librosa': ['python-peers'],
  'guide_programs': [],
  'guide_pydub': ['python-peers'],
  'manual': [],
  'pip': ['install', 'python-peers'],
  'speech': [],
  'stand_in': ['hip'],
  'stream': [],
  'torch': ['python-peers'],
}
  on_stand_in = name == 'stand_in'
  test('python-' + name.replace('_', '-'), find_program('sh'),
    args: ['-c', run_python, python.full_path(), files('test_@0@.py'.format(name))],
    env: python_test_env + (on_stand_in ? stand_ins['wave64'] : {}),
    depends: [python_module, nsr_plugin, tone_model, on_stand_in ? stand_in_libraries : []],
    suite: ['python', suites],
    is_parallel: name != 'gpu',
    timeout: 600)
endforeach
