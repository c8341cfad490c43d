#!/usr/bin/env bash
# Bounds copper's thermal expansion, draws the band in the file given, and compares the solvers.
set -euo pipefail
picture=${1:-copper.svg}
copper=$(dirname "$0")/copper.csv
usual=("$copper" --noise normal --tune)
paper=("$copper" --kernel '36*matern52(160)' --offset 14 --delta 10 --epsilon 1.3)

show() {
  printf '\n%s\n$ hypercircle' "$1"
  shift
  for word; do
    if [[ $word == *[\(\ ]* ]]; then printf " '%s'" "$word"; else printf ' %s' "$word"; fi
  done
  echo
  hypercircle "$@"
}

show "Copper's thermal expansion: 95% intervals from NIST's measurements, with tuned assumptions." \
  bound "${usual[@]}" --grid 50:850:17 --format table
show "The same across the measured range, drawn in $picture." \
  bound "${usual[@]}" --grid 14.13:851.61:400 --plot "$picture" --output /dev/null
show "Every solver on the same data under a bound on the noise's norm, with the assistant and without." \
  compare "${paper[@]}" --grid 50:850:17 --assist both --format table
