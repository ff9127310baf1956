# Checks each pull request against its base branch, and builds its site for a look.
# A pull request runs its own copy of this file, so trust the result only if it leaves .github/ alone.
name: Submission

on:
  pull_request:
    types: [opened, reopened, synchronize, labeled, unlabeled]

permissions:
  contents: read

concurrency:
  group: submission-${{ github.event.pull_request.number }}
  cancel-in-progress: true

defaults:
  run:
    shell: bash

jobs:
  # Never give this job an `if`: GitHub counts a skipped check as passed.
  submission:
    runs-on: ubuntu-latest
    timeout-minutes: 30
    env:
      # Only the run that the label starts is let through, so a later push cannot ride on it.
      ACCEPTED: ${{ github.event.action == 'labeled' && github.event.label.name == 'accept-changes' }}
      HEAD_COMMIT: ${{ github.event.pull_request.head.sha }}
    steps:
      - uses: actions/checkout@v7
        with:
          path: submission
          fetch-depth: 2
          lfs: true
          persist-credentials: false

      # The checkout is a trial merge, whose parents are the base branch and the pull request.
      - name: Find the base
        id: base
        working-directory: submission
        run: |
          if [ "$(git rev-parse HEAD^2)" != "$HEAD_COMMIT" ]; then
            echo "::error::The trial merge is not of $HEAD_COMMIT. Push, or add the label, again."
            exit 1
          fi
          echo "commit=$(git rev-parse HEAD^1)" >> "$GITHUB_OUTPUT"

      - uses: actions/checkout@v7
        with:
          path: base
          ref: ${{ steps.base.outputs.commit }}
          lfs: true
          persist-credentials: false

      - uses: astral-sh/setup-uv@v10.0.1
        with:
          python-version: "3.13"
          enable-cache: false

      - name: Take sitegen's address from the base
        id: source
        working-directory: base
        run: |
          address=$(sed -nE "s/^ *SITEGEN_SOURCE: *[\"']?([^\"']*).*/\1/p" .github/workflows/pages.yml || true)
          : "${address:?fill in SITEGEN_SOURCE in .github/workflows/pages.yml, on the base branch}"
          echo "SITEGEN_SOURCE=$address" >> "$GITHUB_ENV"

      - name: List the files for a maintainer to read
        working-directory: submission
        run: |
          files=$(git diff --name-only --no-renames HEAD^1 HEAD -- ':!results/*.parquet')
          if [ -n "$files" ]; then
            {
              echo "**Read these files before you merge.** Workflows, templates and assets can run code."
              echo
              echo "    ${files//$'\n'/$'\n'    }"
            } >> "$GITHUB_STEP_SUMMARY"
          fi

      - name: Check the submission
        working-directory: base
        run: |
          exec >> "$GITHUB_STEP_SUMMARY"
          options=(--against results --format md)
          if [ "$ACCEPTED" = true ]; then
            options+=(--accept-changes)
            printf 'A maintainer accepted the changes at commit %s.\n\n' "$HEAD_COMMIT"
          fi
          uvx --from "$SITEGEN_SOURCE" sitegen check ../submission/results "${options[@]}" || status=$?
          if [ "${status:-0}" -gt 1 ]; then
            echo "The submission could not be checked. This step's log says why."
          fi
          exit "${status:-0}"

      # After the check, because a build runs the pull request's templates.
      - name: Build the site
        id: site
        if: ${{ !cancelled() && steps.source.outcome == 'success' }}
        working-directory: base
        run: |
          if [ "$ACCEPTED" != true ] &&
            ! git -C ../submission diff --quiet HEAD^1 HEAD -- '*sitegen.toml' &&
            git -C ../submission grep -qE '^[^#]*publish_(text|columns)' HEAD^1 HEAD -- '*sitegen.toml'; then
            echo "No site was built: the changed settings could publish private text." >> "$GITHUB_STEP_SUMMARY"
            exit
          fi
          uvx --from "$SITEGEN_SOURCE" sitegen build ../submission/results --out ../site
          echo "built=true" >> "$GITHUB_OUTPUT"

      - uses: actions/upload-artifact@v7
        if: ${{ !cancelled() && steps.site.outputs.built == 'true' }}
        with:
          name: site
          path: site
          retention-days: 14
