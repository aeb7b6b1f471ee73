# The cases under outcomes/, each on one rank and on three. A case begins with "# APP: why its answer is right", and
# checks itself. One that must be refused begins with "# APP, refused: why", and has a line "# Says: PATTERN".

list_outcomes() { list_folder outcomes outcome; }

# test_outcome CASE RANKS
test_outcome() { expect_outcome "$here/outcomes/$1.yaml" "$2"; }

# expect_outcome FILE RANKS
expect_outcome() {
  local file=$1 pattern
  [[ $(head -n 1 "$file") =~ ^#\ ([a-z]+)(,\ refused)?: ]]
  if [ -z "${BASH_REMATCH[2]}" ]; then
    app "${BASH_REMATCH[1]}" "$2" -options_file "$file" -expect_converged yes -expect_fallbacks 0
  else
    pattern=$(sed -n 's/^# Says: //p' "$file")
    fails_once "${BASH_REMATCH[1]}" "$2" "${pattern:?the case has no line that starts with Says}" -options_file "$file"
  fi
}
