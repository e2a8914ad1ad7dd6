# Posts what pystats.yml measured for a fork. This workflow can write, so it must never
# check out or run anything from the pull request.
name: pystats comment

on:
  workflow_run:
    workflows: [pystats]
    types: [completed]

permissions:
  actions: read
  pull-requests: write

concurrency:
  group: pystats-comment-${{ github.event.workflow_run.head_repository.full_name }}-${{ github.event.workflow_run.head_branch }}

jobs:
  comment:
    # A run that failed its gate has results too.
    if: >-
      github.event.workflow_run.event == 'pull_request'
      && contains(fromJSON('["success", "failure"]'), github.event.workflow_run.conclusion)
      && github.event.workflow_run.head_repository.full_name != github.repository
    runs-on: ubuntu-latest
    timeout-minutes: 20
    steps:
      # A run whose build failed has no artifact.
      - id: download
        continue-on-error: true
        uses: actions/download-artifact@v8
        with:
          name: pystats
          path: ${{ runner.temp }}/stats
          run-id: ${{ github.event.workflow_run.id }}
          github-token: ${{ github.token }}

      - if: steps.download.outcome == 'success'
        uses: OWNER/pystats-diff@FULL_COMMIT_SHA
        with:
          base: ${{ runner.temp }}/stats/base.pystats
          head: ${{ runner.temp }}/stats/head.pystats
          base-label: base
          head-label: ${{ github.event.workflow_run.head_branch }}
          fail-on: regression
