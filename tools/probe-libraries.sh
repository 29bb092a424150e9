#!/bin/sh
# Usage: probe-libraries.sh 'COMPILER [FLAGS]' NAME...
# Prints -lNAME for each library that the linker finds. The first is always printed, so that the linker
# names it when nothing is installed.
set -eu
linker=$1
printf -- '-l%s' "$2"
shift 2
scratch=$(mktemp)
trap 'rm -f "$scratch"' EXIT
for name in "$@"; do
  if $linker -shared -o "$scratch" "-l$name" 2>/dev/null; then printf -- ' -l%s' "$name"; fi
done
