# `meson test --benchmark --suite gpu --verbose` builds and runs these.
bench_images = []
foreach target, command : gpu_compilers
  bench_images += custom_target('bench-kernels.' + target,
    input: 'kernels.hip', output: 'kernels.' + target, depend_files: [kernel_headers, 'signal.h'],
    command: command, build_by_default: false)
endforeach
bench_embedded = custom_target('bench-embedded.c', output: 'embedded.c', capture: true,
  command: [embed, 'bench_images', bench_images])

foreach name : ['batch', 'element']
  program = executable('bench-gpu-' + name, 'gpu-' + name + '.c', 'gpu-rig.c', bench_pump, bench_embedded,
    dependencies: [nsr_internal_dep, gst_deps], implicit_include_directories: false,
    build_by_default: false)
  benchmark('gpu-' + name, program,
    env: {'GST_PLUGIN_PATH': nsr_plugin_dir}, depends: nsr_plugin, suite: 'gpu', timeout: 600)
endforeach
