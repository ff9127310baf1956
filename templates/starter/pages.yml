# Builds the report and publishes it at each push to the default branch.
# Once, in the repository's Settings > Pages, set Source to "GitHub Actions".
name: Pages

on:
  push:
  workflow_dispatch:

env:
  # Where this workflow and submission.yml install sitegen from, as in
  # git+https://github.com/OWNER/sitegen@COMMIT.
  # Never its bare name: the package of that name on PyPI is another project.
  SITEGEN_SOURCE: ""

permissions: {}

concurrency:
  group: pages-${{ github.ref }}

jobs:
  build:
    if: github.ref_name == github.event.repository.default_branch
    runs-on: ubuntu-latest
    permissions:
      contents: read
      pages: read
    outputs:
      built: ${{ steps.site.outputs.built }}
    steps:
      - uses: actions/checkout@v7
        with:
          lfs: true
          persist-credentials: false
      - uses: actions/configure-pages@v6
      - uses: astral-sh/setup-uv@v10.0.1
        with:
          python-version: "3.13"
          enable-cache: false
      - name: Install a font for Chinese in the cards
        run: sudo apt-get update -qq && sudo apt-get install -qq --no-install-recommends fonts-noto-cjk
      - name: Build the report
        id: site
        run: |
          : "${SITEGEN_SOURCE:?fill it in at the top of .github/workflows/pages.yml}"
          if [ "$(ls -A results)" = .gitkeep ]; then
            echo "::notice::Nothing is published until results/ holds a run."
            exit
          fi
          uvx --from "$SITEGEN_SOURCE" sitegen build
          echo "built=true" >> "$GITHUB_OUTPUT"
      - uses: actions/upload-pages-artifact@v5
        if: steps.site.outputs.built == 'true'
        with:
          path: site
          include-hidden-files: true

  deploy:
    needs: build
    if: needs.build.outputs.built == 'true'
    runs-on: ubuntu-latest
    permissions:
      pages: write
      id-token: write
    environment:
      name: github-pages
      url: ${{ steps.deployment.outputs.page_url }}
    steps:
      - id: deployment
        uses: actions/deploy-pages@v5
