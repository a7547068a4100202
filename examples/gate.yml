# Copy this to .github/workflows/gate.yml, set the repository variables SAYSO_GIT and SAYSO_REV to the Sayso that you
# want, and put your own test command in. The job `gate` passes only for a change that may be applied unattended.
name: Gate

on:
  pull_request:
  pull_request_review:
    types: [submitted, dismissed]

permissions:
  contents: read

jobs:
  # The change's code runs only here, apart from the job that decides.
  test:
    runs-on: ubuntu-latest
    strategy:
      fail-fast: false
      matrix:
        side: [base, head]
    steps:
      - uses: actions/checkout@v5
        with:
          ref: ${{ github.event.pull_request[matrix.side].sha }}
          persist-credentials: false
      - run: |
          pip install pytest pytest-cov
          pytest --junitxml=reports/junit.xml --cov --cov-report=xml:reports/coverage.xml
      - if: ${{ !cancelled() }}
        uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.side }}
          path: reports

  gate:
    needs: test
    if: ${{ !cancelled() }}
    runs-on: ubuntu-latest
    permissions:
      contents: read
      pull-requests: write
    steps:
      - name: Install Sayso
        env:
          SAYSO_GIT: ${{ vars.SAYSO_GIT }}
          SAYSO_REV: ${{ vars.SAYSO_REV }}
        run: cargo install --locked --git "$SAYSO_GIT" --rev "$SAYSO_REV" sayso
      - uses: actions/checkout@v5
        with:
          fetch-depth: 0
          persist-credentials: false
      - uses: actions/download-artifact@v5
        with:
          path: ${{ runner.temp }}/reports
      - name: Check the change
        env:
          REPORTS: ${{ runner.temp }}/reports
        run: |
          sayso gate check --markdown --event "$GITHUB_EVENT_PATH" --rollback 'git revert' \
            --junit "$REPORTS/head/junit.xml" \
            --coverage "$REPORTS/head/coverage.xml" --base-coverage "$REPORTS/base/coverage.xml" \
            >"$RUNNER_TEMP/item.md"
      - name: Show the item
        if: ${{ !cancelled() }}
        env:
          GH_TOKEN: ${{ github.token }}
          NUMBER: ${{ github.event.pull_request.number }}
          # A fork's token cannot comment.
          IS_FORK: ${{ github.event.pull_request.head.repo.fork }}
        run: |
          cat "$RUNNER_TEMP/item.md" >>"$GITHUB_STEP_SUMMARY"
          if [ -s "$RUNNER_TEMP/item.md" ] && [ "$IS_FORK" != true ]; then
            gh pr comment "$NUMBER" --edit-last --create-if-none --body-file "$RUNNER_TEMP/item.md"
          fi
