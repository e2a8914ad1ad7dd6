# Builds a pull request and its base, runs both, and comments with what changed.
name: pystats

on:
  pull_request:
    paths-ignore: ["Doc/**", "Misc/**"]
  # Pull requests can use the caches of the default branch, but not each other's.
  schedule:
    - cron: "43 3 * * *"

permissions:
  contents: read
  pull-requests: write

# An older run must not finish last and overwrite the comment.
concurrency:
  group: pystats-${{ github.event.pull_request.number || github.event_name }}
  cancel-in-progress: true

jobs:
  compare:
    runs-on: ubuntu-latest
    timeout-minutes: 60
    env:
      # A fork gets a read-only token, so pystats-comment.yml posts for it.
      READ_ONLY: ${{ github.event.pull_request.head.repo.full_name != github.repository }}
    steps:
      # This job holds a token that can write, so it runs only a commit that you chose.
      - uses: OWNER/pystats-diff@FULL_COMMIT_SHA
        with:
          install-only: true

      # The pull request merged into its base. The first parent is that base.
      - uses: actions/checkout@v7
        with:
          path: head
          fetch-depth: 2
          persist-credentials: false

      # With the last builds at hand, only what changed is compiled and counted again.
      - uses: actions/cache/restore@v6
        with:
          path: ~/.cache/pystats-diff
          key: cpython-builds-${{ github.sha }}
          restore-keys: cpython-builds-

      - name: Build and run both sides
        run: pystats-diff run HEAD^1 HEAD --checkout head --pyperformance --cache-size 1 --save stats --view summary

      # Saved before the gate, which may fail the job.
      - uses: actions/cache/save@v6
        with:
          path: ~/.cache/pystats-diff
          key: cpython-builds-${{ github.sha }}

      - if: github.event_name == 'pull_request' && env.READ_ONLY == 'true'
        uses: actions/upload-artifact@v7
        with:
          name: pystats
          path: stats

      - if: github.event_name == 'pull_request'
        uses: OWNER/pystats-diff@FULL_COMMIT_SHA
        with:
          base: stats/base.pystats
          head: stats/head.pystats
          base-label: ${{ github.base_ref }}
          head-label: ${{ github.head_ref }}
          fail-on: regression
          dry-run: ${{ env.READ_ONLY }}
          executable: pystats-diff
