# For other tests too: a model that takes a tone of 1 kHz for speech. Empty without the detector.
tone_model = []
if not have_speech
  test('speech-absent', executable('test-absent', 'test-absent.c', dependencies: nsr_harness_dep),
    suite: 'speech')
  subdir_done()
endif

made_up_dep = declare_dependency(
  link_with: static_library('made-up', 'made-up.c', onnx_messages[1], dependencies: nsr_internal_dep),
  compile_args: '-D_GNU_SOURCE',
  dependencies: nsr_internal_dep)
speech_cases_dep = declare_dependency(
  link_with: static_library('speech-cases', 'cases.c', 'naive.c', dependencies: nsr_harness_dep),
  dependencies: [made_up_dep, gpu_support_dep])
tone_model = custom_target('tone.onnx', output: 'tone.onnx', build_by_default: true,
  command: [executable('write-tone-model', 'write-tone-model.c', dependencies: made_up_dep),
    '@OUTPUT@'])

test('speech-model', executable('test-model', 'test-model.c', dependencies: speech_cases_dep),
  suite: 'speech', timeout: 300)
test('speech-onnxruntime', find_program('oracle.py'),
  args: executable('run-network', 'run-network.c', dependencies: nsr_internal_dep),
  suite: 'speech', timeout: 300)

foreach name : ['network', 'stream', 'clips']
  program = executable('test-' + name, 'test-' + name + '.c', dependencies: speech_cases_dep)
  if name == 'network'
    foreach kernels : kernel_flags.keys()
      test('speech-network-' + kernels, program,
        env: {'NSR_CPU_KERNELS': kernels}, suite: 'speech', timeout: 300)
    endforeach
  else
    test('speech-' + name, program, suite: 'speech', timeout: 300)
  endif
  test('speech-' + name + '-gpu', program,
    env: {'NSR_TEST_BACKEND': 'hip'}, suite: 'gpu', is_parallel: false, timeout: 300)
  foreach kind, stand_in : stand_ins
    test('speech-' + name + '-' + kind, program,
      env: stand_in + {'NSR_TEST_BACKEND': 'hip', 'NSR_TEST_ROUNDS': '20'},
      depends: stand_in_libraries, suite: ['speech', 'hip'], timeout: 300)
  endforeach
endforeach

if cc.has_argument('-fsanitize=fuzzer-no-link')
  executable('fuzz-model', 'fuzz.c',
    dependencies: made_up_dep, link_args: '-fsanitize=fuzzer', build_by_default: false)
endif
