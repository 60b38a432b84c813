version: "2"
linters:
  default: standard
  enable:
    - copyloopvar
    - depguard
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
    # The layers of docs/architecture.md. Outside tests, each may import only these of the project's
    # packages; a path stands for those beneath it too, unless it ends in $.
    depguard:
      rules:
        base:
          files: ["${base-path}/internal/base/**", "!$test"]
          list-mode: lax
          deny: &project [{pkg: github.com/coalswarm/coalswarm/, desc: its layer does not allow this}]
          allow:
            - github.com/coalswarm/coalswarm/internal/base
            - github.com/coalswarm/coalswarm/internal/format/textio
        format:
          files: ["${base-path}/internal/format/**", "!$test"]
          list-mode: lax
          deny: *project
          allow:
            - github.com/coalswarm/coalswarm/internal/format
        demography:
          files: ["${base-path}/demography/*.go", "!$test"]
          list-mode: lax
          deny: *project
        model:
          files: ["${base-path}/demography/modelfile/**", "${base-path}/internal/model/**", "!$test"]
          list-mode: lax
          deny: *project
          allow:
            - github.com/coalswarm/coalswarm/configs/models
            - github.com/coalswarm/coalswarm/demography
            - github.com/coalswarm/coalswarm/internal/format/textio
            - github.com/coalswarm/coalswarm/internal/model
            - github.com/coalswarm/coalswarm/search$
        align:
          files: ["${base-path}/align/**", "!$test"]
          list-mode: lax
          deny: *project
          allow:
            - github.com/coalswarm/coalswarm/internal/base
            - github.com/coalswarm/coalswarm/internal/format
        coalhmm:
          files: ["${base-path}/internal/coalhmm/**", "!$test"]
          list-mode: lax
          deny: *project
          allow:
            - github.com/coalswarm/coalswarm/demography$
            - github.com/coalswarm/coalswarm/internal/base
        likelihood:
          files: ["${base-path}/likelihood/**", "!$test"]
          list-mode: lax
          deny: *project
          allow:
            - github.com/coalswarm/coalswarm/align
            - github.com/coalswarm/coalswarm/demography$
            - github.com/coalswarm/coalswarm/internal/base
            - github.com/coalswarm/coalswarm/internal/coalhmm
        sfs:
          files: ["${base-path}/sfs/*.go", "!$test"]
          list-mode: lax
          deny: *project
          allow:
            - github.com/coalswarm/coalswarm/align
            - github.com/coalswarm/coalswarm/demography$
            - github.com/coalswarm/coalswarm/internal/base
            - github.com/coalswarm/coalswarm/likelihood
            - github.com/coalswarm/coalswarm/sfs/internal
        moments:
          files: ["${base-path}/sfs/internal/**", "!$test"]
          list-mode: lax
          deny: *project
          allow:
            - github.com/coalswarm/coalswarm/demography$
        search:
          files: ["${base-path}/search/**", "${base-path}/swarm/**", "${base-path}/genetic/**", "${base-path}/internal/searchkit/**", "!$test"]
          list-mode: lax
          deny: *project
          allow:
            - github.com/coalswarm/coalswarm/internal/base
            - github.com/coalswarm/coalswarm/internal/searchkit
            - github.com/coalswarm/coalswarm/search
            - github.com/coalswarm/coalswarm/swarm
        aml:
          files: ["${base-path}/aml/**", "!$test"]
          list-mode: lax
          deny: *project
          allow:
            - github.com/coalswarm/coalswarm/internal/base
            - github.com/coalswarm/coalswarm/search$
        sim:
          files: ["${base-path}/internal/sim/**", "!$test"]
          list-mode: lax
          deny: *project
          allow:
            - github.com/coalswarm/coalswarm/align
            - github.com/coalswarm/coalswarm/aml
            - github.com/coalswarm/coalswarm/demography$
            - github.com/coalswarm/coalswarm/internal/base
            - github.com/coalswarm/coalswarm/internal/format
            - github.com/coalswarm/coalswarm/internal/model/yamlfile
            - github.com/coalswarm/coalswarm/internal/sim
        decoding:
          files: ["${base-path}/internal/decoding/**", "!$test"]
          list-mode: lax
          deny: *project
          allow:
            - github.com/coalswarm/coalswarm/align
            - github.com/coalswarm/coalswarm/demography$
            - github.com/coalswarm/coalswarm/internal/coalhmm/ctmc
            - github.com/coalswarm/coalswarm/internal/format/region
            - github.com/coalswarm/coalswarm/likelihood
        replica:
          files: ["${base-path}/replica/**", "!$test"]
          list-mode: lax
          deny: *project
          allow:
            - github.com/coalswarm/coalswarm/align
            - github.com/coalswarm/coalswarm/demography$
            - github.com/coalswarm/coalswarm/internal/base
            - github.com/coalswarm/coalswarm/internal/sim$
            - github.com/coalswarm/coalswarm/likelihood
            - github.com/coalswarm/coalswarm/sfs$
        fit:
          files: ["${base-path}/fit/**", "!$test"]
          list-mode: lax
          deny: *project
          allow:
            - github.com/coalswarm/coalswarm/align
            - github.com/coalswarm/coalswarm/demography
            - github.com/coalswarm/coalswarm/fit
            - github.com/coalswarm/coalswarm/internal/base/numeric
            - github.com/coalswarm/coalswarm/internal/base/parallel
            - github.com/coalswarm/coalswarm/internal/coalhmm/ctmc
            - github.com/coalswarm/coalswarm/internal/format/textio
            - github.com/coalswarm/coalswarm/internal/sim$
            - github.com/coalswarm/coalswarm/likelihood
            - github.com/coalswarm/coalswarm/replica
            - github.com/coalswarm/coalswarm/search
            - github.com/coalswarm/coalswarm/sfs$
        wire:
          files: ["${base-path}/internal/cluster/wire/**", "!$test"]
          list-mode: lax
          deny: *project
        task:
          files: ["${base-path}/internal/cluster/task/**", "!$test"]
          list-mode: lax
          deny: *project
          allow:
            - github.com/coalswarm/coalswarm/align
            - github.com/coalswarm/coalswarm/aml
            - github.com/coalswarm/coalswarm/demography$
            - github.com/coalswarm/coalswarm/internal/cluster/wire
            - github.com/coalswarm/coalswarm/internal/decoding
            - github.com/coalswarm/coalswarm/internal/sim/simfile
            - github.com/coalswarm/coalswarm/likelihood
            - github.com/coalswarm/coalswarm/replica
            - github.com/coalswarm/coalswarm/sfs$
        coordinator:
          files: ["${base-path}/coordinator/**", "!$test"]
          list-mode: lax
          deny: *project
          allow:
            - github.com/coalswarm/coalswarm/align
            - github.com/coalswarm/coalswarm/aml
            - github.com/coalswarm/coalswarm/demography$
            - github.com/coalswarm/coalswarm/internal/cluster/task
            - github.com/coalswarm/coalswarm/internal/cluster/wire
            - github.com/coalswarm/coalswarm/likelihood
            - github.com/coalswarm/coalswarm/replica
            - github.com/coalswarm/coalswarm/sfs$
        worker:
          files: ["${base-path}/worker/**", "!$test"]
          list-mode: lax
          deny: *project
          allow:
            - github.com/coalswarm/coalswarm/aml
            - github.com/coalswarm/coalswarm/internal/cluster/task
            - github.com/coalswarm/coalswarm/internal/cluster/wire
            - github.com/coalswarm/coalswarm/internal/sim/simulators
            - github.com/coalswarm/coalswarm/likelihood
            - github.com/coalswarm/coalswarm/worker
        servers:
          files: ["${base-path}/internal/cluster/bus/**", "${base-path}/internal/cluster/keys/**", "${base-path}/internal/cluster/metrics/**", "!$test"]
          list-mode: lax
          deny: *project
          allow:
            - github.com/coalswarm/coalswarm/coordinator
            - github.com/coalswarm/coalswarm/internal/base
            - github.com/coalswarm/coalswarm/internal/cluster
            - github.com/coalswarm/coalswarm/worker
        command-line:
          files: ["$all", "!${base-path}/cmd/**", "!${base-path}/internal/cli/**", "!$test"]
          deny: [{pkg: github.com/spf13/, desc: only the command knows flags}]
        nats:
          files: ["$all", "!${base-path}/cmd/**", "!${base-path}/coordinator/**", "!${base-path}/worker/**", "!${base-path}/internal/cluster/**", "!$test"]
          deny: [{pkg: github.com/nats-io/, desc: only the cluster knows NATS}]
        test-kit:
          files: ["$all", "!${base-path}/internal/testkit/**", "!$test"]
          deny: [{pkg: github.com/coalswarm/coalswarm/internal/testkit, desc: it is for tests}]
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
issues:
  max-issues-per-linter: 0
  max-same-issues: 0
