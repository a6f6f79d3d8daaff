# Suite `hip` runs on the stand-in, or only compiles. Suite `gpu` needs a real GPU, and runs one test
# at a time: processes that share a GPU wait for each other at every call.
add_languages('cpp', native: false)
subdir('stand-in')

gpu_support_dep = declare_dependency(
  link_with: static_library('gpu-support', 'support.c', dependencies: nsr_harness_dep),
  dependencies: nsr_harness_dep)
with_element = [gpu_support_dep, rig_dep, gst_sanitizers_dep]

anywhere = nsr_backend_tests + {
  'gpu-clips': executable('test-gpu-clips', 'test-gpu-clips.c', dependencies: gpu_support_dep),
  'gpu-memory': executable('test-gpu-memory', 'test-gpu-memory.c', dependencies: gpu_support_dep),
  'gpu-stream': executable('test-gpu-stream', 'test-gpu-stream.c', dependencies: gpu_support_dep),
  'sharing': executable('test-sharing', 'test-sharing.c', dependencies: with_element),
}
faults = executable('test-faults', 'test-faults.c', dependencies: with_element)
runtime_test = executable('test-runtime', 'test-runtime.c', dependencies: gpu_support_dep)

on_gpu = check_env + {'NSR_TEST_BACKEND': 'hip'}
foreach name, program : anywhere
  test(name + '-gpu', program,
    env: on_gpu, depends: nsr_plugin, suite: 'gpu', is_parallel: false, timeout: 300)
endforeach
foreach kind, stand_in : stand_ins
  foreach name, program : anywhere + {'faults': faults, 'runtime': runtime_test}
    test(name + '-' + kind, program,
      env: on_gpu + stand_in + {'NSR_TEST_ROUNDS': '20'},
      depends: [stand_in_libraries, nsr_plugin],
      suite: name == 'sharing' ? ['hip', 'threads'] : 'hip', timeout: 300)
  endforeach
endforeach

test('element-gpu', element_gpu_test, env: check_env + stand_ins['wave64'],
  depends: [stand_in_libraries, nsr_plugin], suite: 'hip', timeout: 300)
test('batch-example', executable('test-example', 'test-example.c', dependencies: glib_dep),
  args: nsr_batch_example, env: stand_ins['wave64'], depends: stand_in_libraries, suite: 'hip')
python3 = find_program('python3')
test('gpu-check', python3, args: files('test_gpu_check.py'),
  env: stand_ins['wave64'] + {'NSR_GPU_CHECK': nsr_gpu_check.full_path(),
    'NSR_ROCM_STAND_IN': stand_in_libraries[0].full_path()},
  depends: [stand_in_libraries, nsr_gpu_check], suite: 'hip', timeout: 120)
test('compilers', python3, args: files('test_compilers.py'), suite: 'hip')
# One target of each design.
foreach clang : ['clang++-19', 'clang++-22']
  test('registers-' + clang, python3,
    args: [files('registers.py'), clang, 'gfx906', 'gfx942', 'gfx10-3-generic', 'gfx11-generic',
      'gfx12-generic'],
    env: {'PYTHONDONTWRITEBYTECODE': '1'}, suite: ['hip', 'long', 'registers'], timeout: 600)
endforeach
test('rocm-without-gpu', executable('test-rocm', 'test-rocm.c', dependencies: nsr_internal_dep),
  suite: ['hip', 'rocm', 'long'])

# Each check is a compiler's command line, or empty where what it needs is not installed.
kernel_args = ['-O3', '-std=c++17', '-I' + meson.project_source_root()]
hipcc = find_program('hipcc', '/opt/rocm/bin/hipcc', required: false)
check_declarations = [kernel_args, '-c', files('declarations.cpp'), '-o', '/dev/null',
  '-I' + glib_dep.get_variable('includedir') / 'glib-2.0',
  '-I' + glib_dep.get_variable('libdir') / 'glib-2.0/include']
cpp = meson.get_compiler('cpp')
compile_checks = {
  'kernels-hipcc': hipcc.found() ? [hipcc.full_path(), '--genco', '--offload-arch=gfx90a',
    kernel_args, '-Wall', '-Wextra', '-Werror', kernel_source, '-o', 'kernels.gfx90a'] : [],
  'declarations-hip': cpp.has_header('hip/hip_runtime_api.h', args: '-I/opt/rocm/include')
    ? [cpp.cmd_array(), '-I/opt/rocm/include', check_declarations] : [],
  'declarations-cuda': nvcc.found() ? [nvcc.full_path(), '-DCHECK_CUDA', check_declarations] : [],
}
foreach name, command : compile_checks
  test(name, find_program('env'),
    args: command.length() > 0 ? command : ['sh', '-c', 'echo Its compiler is missing; exit 77'],
    suite: ['hip', 'long'], timeout: 300)
endforeach
