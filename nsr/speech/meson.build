speech_libraries = []
speech_deps = [
  dependency('soxr', required: get_option('speech')),
  dependency('libprotobuf-c', required: get_option('speech')),
]
protoc = find_program('protoc-c', required: get_option('speech'))
have_speech = speech_deps[0].found() and speech_deps[1].found() and protoc.found()
summary('Speech detector', have_speech, bool_yn: true)

if not have_speech
  speech_sources = files('absent.c')
  speech_deps = []
  subdir_done()
endif

onnx_messages = custom_target('onnx.pb-c',
  input: 'onnx.proto', output: ['onnx.pb-c.c', 'onnx.pb-c.h'],
  command: [protoc, '--proto_path', meson.project_source_root(),
    '--c_out', meson.project_build_root(), meson.current_source_dir() / 'onnx.proto'])
speech_sources = [onnx_messages, speech_hip_sources,
  files('cpu-network.c', 'mixer.c', 'model.c', 'onnx.c', 'resampler.c', 'speech.c')]

sanitized = get_option('b_sanitize') == 'none' ? [] : ['-DNSR_SANITIZED']
foreach name, flags : kernel_flags
  speech_libraries += static_library('nsr-speech-loops-' + name, 'loops.c',
    c_args: flags + sanitized + ['-DNSR_KERNELS_NAME=' + name],
    include_directories: root_inc,
    implicit_include_directories: false,
    dependencies: glib_dep,
    gnu_symbol_visibility: 'hidden')
endforeach
