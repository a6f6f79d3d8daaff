add_languages('cpp', native: false)
subdir('stand-in')

on_gpu = {'NSR_TEST_BACKEND': 'hip'}
foreach name, program : nsr_backend_tests
  test(name + '-gpu', program, env: on_gpu, suite: 'gpu', timeout: 300)
  foreach kind, stand_in : stand_ins
    test(name + '-' + kind, program, env: on_gpu + stand_in + {'NSR_TEST_ROUNDS': '20'},
      depends: stand_in_libraries, suite: 'hip', timeout: 300)
  endforeach
endforeach

test('element-gpu', element_gpu_test, env: check_env + stand_ins['wave64'],
  depends: [stand_in_libraries, nsr_plugin], suite: 'hip', timeout: 300)
