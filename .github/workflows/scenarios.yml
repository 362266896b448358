name: Scenarios

on:
  push:
    branches: [main]
  pull_request:
  workflow_dispatch:

permissions:
  contents: read

concurrency:
  group: ${{ github.workflow }}-${{ github.ref }}
  cancel-in-progress: true

jobs:
  run:
    name: containerd ${{ matrix.containerd }}
    runs-on: ubuntu-24.04
    timeout-minutes: 30
    strategy:
      fail-fast: false
      matrix:
        containerd: ["1.4", "1.6", "1.7", "2.0", "2.1", "2.2", "2.3", "2.4"]
    env:
      VERSION: ${{ matrix.containerd }}
    steps:
      - uses: actions/checkout@v7
        with:
          persist-credentials: false
      - uses: actions/setup-node@v7
        with:
          node-version: 22
          cache: npm
      - run: npm ci

      - name: Restore the images
        id: images
        uses: actions/cache/restore@v6
        with:
          path: ${{ runner.temp }}/images.tar
          key: pullrig-images-${{ runner.arch }}-${{ matrix.containerd }}-${{ hashFiles('package-lock.json', 'images/**', 'proxy/**', 'harness/services/**', 'harness/engine/images/**', 'harness/runtimes/**') }}
      - name: Load the images
        if: steps.images.outputs.cache-hit == 'true'
        run: npx pullrig images load "$RUNNER_TEMP/images.tar"
      - name: Build the images
        if: steps.images.outputs.cache-hit != 'true'
        run: |
          npx pullrig images build --containerd "$VERSION" --with kubernetes,docker,podman
          npx pullrig images save "$RUNNER_TEMP/images.tar" --containerd "$VERSION" --with kubernetes,docker,podman
      # Before the run, so that a failing scenario does not cost the next run its cache.
      - name: Cache the images
        if: steps.images.outputs.cache-hit != 'true'
        uses: actions/cache/save@v6
        with:
          path: ${{ runner.temp }}/images.tar
          key: ${{ steps.images.outputs.cache-primary-key }}

      - name: Run the scenarios
        run: npx pullrig run --containerd "$VERSION" --out results
      - uses: actions/upload-artifact@v7
        if: ${{ !cancelled() }}
        with:
          name: results-${{ matrix.containerd }}
          path: results/results.json
          overwrite: true

  report:
    needs: run
    if: ${{ !cancelled() }}
    runs-on: ubuntu-24.04
    timeout-minutes: 10
    steps:
      - uses: actions/checkout@v7
        with:
          persist-credentials: false
      - uses: actions/setup-node@v7
        with:
          node-version: 22
          cache: npm
      - run: npm ci
      - uses: actions/download-artifact@v8
        with:
          pattern: results-*
          path: artifacts

      - name: Merge the results
        run: npx pullrig merge artifacts --out report
      - name: Write the job summary
        if: ${{ !cancelled() && hashFiles('report/summary.md') != '' }}
        run: cat report/summary.md >> "$GITHUB_STEP_SUMMARY"
      - uses: actions/upload-artifact@v7
        if: ${{ !cancelled() }}
        with:
          name: pullrig-report
          path: report
          overwrite: true

      # A job that dies before its run leaves no results, and the merge cannot know of it.
      - name: Require every version
        if: ${{ needs.run.result != 'success' }}
        run: |
          echo "A version's job failed for a reason that this report does not show. See its log." | tee -a "$GITHUB_STEP_SUMMARY"
          exit 1
