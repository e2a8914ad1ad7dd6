name: pystats-diff
description: Compare two sets of CPython pystats counters, and keep one comment on the pull request up to date
branding:
  icon: bar-chart-2
  color: blue

inputs:
  base:
    description: The run without the change, as a folder of dumps, a snapshot, a JSON file or an archive
  head:
    description: The run with the change
  base-label:
    description: What the report calls the base
  head-label:
    description: What the report calls the head
  fail-on:
    description: Rules that fail the step, one a line, such as `regression` or `object.allocations > +5%`
  id:
    description: A name that gives this job a comment of its own
  pr:
    description: The number of the pull request, if the event does not say
  only-if-notable:
    description: Create no comment until there is a finding, a breach or a warning
    default: "false"
  dry-run:
    description: Write the job summary and apply the rules, but post nothing
    default: "false"
  args:
    description: Further arguments for `pystats-diff comment`, one a line, such as `--benchmark=nbody`
  token:
    description: A token that may write to pull requests
    default: ${{ github.token }}
  executable:
    description: An installed pystats-diff to use; without one, the action builds its own source once and caches the result
  install-only:
    description: Only put pystats-diff on the PATH, for later steps to run
    default: "false"

runs:
  using: composite
  steps:
    # hashFiles() cannot see the action's own folder. A build needs the system's libraries, too.
    - name: Name the build
      id: build
      if: inputs.executable == ''
      shell: bash
      run: |
        cd "$GITHUB_ACTION_PATH" || exit
        source=$(find Cargo.toml Cargo.lock src -type f | LC_ALL=C sort | xargs cat | git hash-object --stdin)
        echo "key=pystats-diff-${ImageOS:-$RUNNER_OS}-$RUNNER_ARCH-$source" >> "$GITHUB_OUTPUT"
        echo "$RUNNER_TEMP/pystats-diff/bin" >> "$GITHUB_PATH"

    - id: cache
      if: inputs.executable == ''
      uses: actions/cache/restore@v6
      with:
        path: ${{ runner.temp }}/pystats-diff
        key: ${{ steps.build.outputs.key }}

    - name: Build pystats-diff
      if: inputs.executable == '' && steps.cache.outputs.cache-hit != 'true'
      shell: bash
      run: |
        # Away from the workspace, whose rust-toolchain.toml and .cargo would apply.
        cd "$GITHUB_ACTION_PATH" || exit
        cargo install --locked --path . --root "$RUNNER_TEMP/pystats-diff"

    # Saved now, since a later step may fail the job or run a pull request's code.
    - if: inputs.executable == '' && steps.cache.outputs.cache-hit != 'true'
      uses: actions/cache/save@v6
      with:
        path: ${{ runner.temp }}/pystats-diff
        key: ${{ steps.build.outputs.key }}

    - name: Compare and comment
      if: inputs.install-only != 'true'
      shell: bash
      env:
        GITHUB_TOKEN: ${{ inputs.token }}
        INPUT_BASE: ${{ inputs.base }}
        INPUT_HEAD: ${{ inputs.head }}
        INPUT_BASE_LABEL: ${{ inputs.base-label }}
        INPUT_HEAD_LABEL: ${{ inputs.head-label }}
        INPUT_FAIL_ON: ${{ inputs.fail-on }}
        INPUT_ID: ${{ inputs.id }}
        INPUT_PR: ${{ inputs.pr }}
        INPUT_ONLY_IF_NOTABLE: ${{ inputs.only-if-notable }}
        INPUT_DRY_RUN: ${{ inputs.dry-run }}
        INPUT_ARGS: ${{ inputs.args }}
        INPUT_EXECUTABLE: ${{ inputs.executable }}
      run: |
        refuse() { echo "::error::$1"; exit 2; }
        option() { if [[ -n $2 ]]; then args+=("--$1=$2"); fi; }
        switch() {
          case $2 in
            true | True | TRUE) args+=("--$1") ;;
            false | False | FALSE | '') ;;
            *) refuse "The input $1 must be true or false." ;;
          esac
        }
        lines() {
          while IFS=$' \t\r' read -r line; do
            if [[ -n $line ]]; then args+=("$1$line"); fi
          done <<< "$2"
        }

        [[ -n $INPUT_BASE && -n $INPUT_HEAD ]] || refuse "The inputs base and head are required."
        args=(comment)
        option base-label "$INPUT_BASE_LABEL"
        option head-label "$INPUT_HEAD_LABEL"
        option id "$INPUT_ID"
        option pr "$INPUT_PR"
        switch only-if-notable "$INPUT_ONLY_IF_NOTABLE"
        switch dry-run "$INPUT_DRY_RUN"
        lines --fail-on= "$INPUT_FAIL_ON"
        lines '' "$INPUT_ARGS"

        # Names from a fork reach the log, where the runner would look for commands in them.
        resume=$(od -An -N16 -tx1 /dev/urandom | tr -d ' \n')
        echo "::stop-commands::$resume"
        trap 'echo "::$resume::"' EXIT
        "${INPUT_EXECUTABLE:-$RUNNER_TEMP/pystats-diff/bin/pystats-diff}" "${args[@]}" -- "$INPUT_BASE" "$INPUT_HEAD" 2>&1
