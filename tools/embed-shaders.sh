#!/bin/sh
# Usage: embed-shaders.sh NAME...
# Prints a C file that defines gpu_embedded_shaders from the named files under shaders/.
set -eu
echo '#include "core/embedded.h"'
echo 'const GpuEmbeddedFile gpu_embedded_shaders[] = {'
for name in "$@"; do
  # Every byte is escaped, so no text in a shader can end the literal.
  bytes=$(od -An -v -tx1 "shaders/$name")
  printf '  {"%s", ""\n' "$name"
  printf '%s\n' "$bytes" | sed 's/ /\\x/g; s/.*/   "&"/'
  echo '  },'
done
echo '  {0, 0},'
echo '};'
