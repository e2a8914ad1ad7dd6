# Reads the results that bench_runner keeps in this repository, and fails on a new regression.
name: pystats nightly

on:
  schedule:
    - cron: "17 9 * * *"
  workflow_dispatch:

permissions:
  contents: read

jobs:
  history:
    runs-on: ubuntu-latest
    timeout-minutes: 20
    steps:
      - uses: OWNER/pystats-diff@FULL_COMMIT_SHA
        with:
          install-only: true

      - uses: actions/checkout@v7
        with:
          persist-credentials: false

      # The pattern must match runs of one branch and one configuration.
      - name: Write the digest
        run: |
          runs=(results/bm-*-3.16.0a*-???????)
          pystats-diff history "${runs[@]}" -o history.html
          pystats-diff history "${runs[@]}" --fail-on regression >> "$GITHUB_STEP_SUMMARY"

      - if: always()
        uses: actions/upload-artifact@v7
        with:
          name: history
          path: history.html
