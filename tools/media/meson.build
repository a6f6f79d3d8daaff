# The versions are those of FFmpeg 5.1.
media_deps = []
foreach module, version : {'libavformat': '59.27', 'libavcodec': '59.37', 'libavutil': '57.28',
                           'libswresample': '4.7'}
  media_deps += dependency(module, version: '>=' + version, required: get_option('tools'),
                           disabler: true)
endforeach

media_sources = files(
  'advice.c', 'bitrate.c', 'block.c', 'bytes.c', 'codec.c', 'container.c', 'converter.c', 'cut.c',
  'decoder.c', 'encoder.c', 'excerpt.c', 'ffmpeg.c', 'formats.c', 'harness.c', 'input-scan.c',
  'jumps.c', 'junk.c', 'late-tags.c', 'losses.c', 'media.c', 'phase.c', 'pieces.c', 'playback.c',
  'reader.c', 'tags.c', 'track.c', 'video.c', 'wav-input.c', 'writer.c')
