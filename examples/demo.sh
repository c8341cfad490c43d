#!/usr/bin/env bash
# Bounds copper's thermal expansion, draws the band in the file given, and compares the solvers.
set -euo pipefail
picture=${1:-copper.svg}
problem=("$(dirname "$0")/copper.csv" --kernel '36*matern52(160)' --offset 14 --delta 10 --epsilon 1.3)

show() {
  printf '\n%s\n$ hypercircle' "$1"
  shift
  for word; do
    if [[ $word == *[\(\ ]* ]]; then printf " '%s'" "$word"; else printf ' %s' "$word"; fi
  done
  echo
  hypercircle "$@"
}

show "Copper's thermal expansion: every function that fits NIST's measurements lies in these intervals." \
  bound "${problem[@]}" --grid 50:850:17 --format table
show "The same across the measured range, drawn in $picture." \
  bound "${problem[@]}" --grid 14.13:851.61:400 --plot "$picture" --output /dev/null
show "Every solver on that problem, with the assistant and without." \
  compare "${problem[@]}" --grid 50:850:17 --assist both --format table
