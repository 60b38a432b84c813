version: "2"
linters:
  default: standard
  enable:
    - copyloopvar
    - errorlint
    - forbidigo
    - gocritic
    - intrange
    - misspell
    - nilerr
    - revive
    - unconvert
    - unparam
    - usetesting
  settings:
    forbidigo:
      analyze-types: true
      forbid:
        - pattern: ^(floats\.Sum|stat\.Mean)$
          msg: its last bit depends on memory alignment; use numeric.Sum
    misspell:
      locale: UK
      # Spellings fixed by the command line or by libraries.
      ignore-rules: [factorize, optimizer, maximize, canceled, color, humanize]
  exclusions:
    presets: [std-error-handling]
    rules:
      - path: _test\.go$
        linters: [forbidigo]
      # avo is written to be imported with a dot, so that a generator reads like assembly.
      - source: '\. "github.com/mmcloughlin/avo/'
        linters: [revive, staticcheck]
issues:
  max-issues-per-linter: 0
  max-same-issues: 0
