# The versions are those of FFmpeg 5.1.
media_deps = []
foreach module, version : {'libavformat': '59.27', 'libavcodec': '59.37', 'libavutil': '57.28',
                           'libswresample': '4.7'}
  media_deps += dependency(module, version: '>=' + version, required: get_option('tools'),
                           disabler: true)
endforeach

media_sources = files()
