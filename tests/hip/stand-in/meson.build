# Sanitizers would lose track of the stack where fibres change.
fibres = static_library('fibres', 'fibres.c',
  dependencies: glib_dep, include_directories: root_inc, gnu_symbol_visibility: 'hidden',
  override_options: ['b_sanitize=none'])
emulator = static_library('emulator', 'level-kernels.cpp', 'speech-kernels.cpp', 'streams.c',
  cpp_args: ['-fno-strict-aliasing', '-Wno-unknown-pragmas'],
  dependencies: glib_dep, include_directories: root_inc, gnu_symbol_visibility: 'hidden',
  override_options: ['cpp_std=c++17', 'optimization=2'], link_with: fibres)

stand_in_libraries = []
foreach face : [['amdhip64', '7', []], ['cuda', '1', ['-DSTAND_IN_NVIDIA']]]
  stand_in_libraries += shared_library(face[0], 'runtime.c',
    soversion: face[1], c_args: ['-D_GNU_SOURCE', face[2]],
    dependencies: [glib_dep, dependency('threads')], include_directories: root_inc,
    gnu_symbol_visibility: 'hidden', link_with: emulator)
endforeach

# The environment of a test on each kind of stand-in. Any file will do for the kernels.
stand_ins = {}
foreach name, setup : {
  'wave32': {'NSR_STAND_IN': 'nvidia', 'NSR_STAND_IN_WAVE': '32', 'NSR_STAND_IN_PROCESSORS': '8'},
  'wave64': {'NSR_STAND_IN': 'amd', 'NSR_STAND_IN_WAVE': '64', 'NSR_STAND_IN_PROCESSORS': '1'},
}
  stand_ins += {name: setup + {
    'ROCM_PATH': '',
    'LD_LIBRARY_PATH': meson.current_build_dir(),
    'NSR_GPU_KERNELS': meson.current_source_dir() / 'stand-in.h',
  }}
endforeach
