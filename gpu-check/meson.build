nsr_gpu_check = executable('nsr-gpu-check', 'gpu-check.c', 'trials.c', 'seeded-audio.c',
  dependencies: [nsr_dep, math_dep], implicit_include_directories: false,
  install: true, install_rpath: '$ORIGIN/..' / get_option('libdir'))
install_man('nsr-gpu-check.1')
