project('nsrdetect', 'c',
  version: '0.2.0',
  license: 'LGPL-2.1-or-later',
  meson_version: '>= 0.61',
  default_options: ['buildtype=release', 'c_std=gnu11', 'warning_level=2'])

cc = meson.get_compiler('c')
add_project_arguments(
  '-DNSR_VERSION="@0@"'.format(meson.project_version()),
  cc.get_supported_arguments('-Wno-unused-parameter', '-Wshadow', '-Wvla', '-Wmissing-prototypes'),
  language: 'c')

root_inc = include_directories('.')
glib_dep = dependency('glib-2.0', version: '>= 2.68')
math_dep = cc.find_library('m', required: false)
gst_deps = []
has_gstreamer = true
foreach module : ['gstreamer-1.0', 'gstreamer-base-1.0', 'gstreamer-audio-1.0']
  gst_deps += dependency(module, version: '>= 1.20', required: get_option('plugin'))
  has_gstreamer = has_gstreamer and gst_deps[-1].found()
endforeach

subdir('hip')
subdir('nsr')
subdir('python')
if get_option('wheel')
  subdir_done()
endif
subdir('gpu-check')
if has_gstreamer
  subdir('gst/nsrdetect')
  subdir('tools')
  subdir('examples')
  if not get_option('tests').disabled()
    subdir('tests')
    subdir('bench')
  endif
elif get_option('tools').enabled() or get_option('tests').enabled()
  error('The tool and the tests need the plugin')
endif
