name: Image pulls
on: [push, pull_request]
jobs:
  pulls:
    runs-on: ubuntu-24.04
    strategy:
      fail-fast: false
      matrix:
        containerd: ["1.7", "supported"]
    steps:
      - uses: actions/checkout@v7
      - uses: actions/setup-node@v7
        with:
          node-version: 22
      - run: npm ci
      - run: npx pullrig run ./tests --containerd ${{ matrix.containerd }}
      - run: cat pullrig-results/summary.md >> "$GITHUB_STEP_SUMMARY"
        if: ${{ !cancelled() }}
