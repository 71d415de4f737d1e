# Tests every change. On the default branch it also publishes the book with GitHub Pages.
name: Test and publish

on:
  push:
    branches: [main, master]
  pull_request:
  workflow_dispatch:

permissions:
  contents: read

concurrency:
  group: ${{ github.workflow }}-${{ github.ref }}
  cancel-in-progress: ${{ github.event_name == 'pull_request' }} # never cut a deployment short

jobs:
  build:
    runs-on: ubuntu-24.04 # comes with Chrome, npm and a C++ compiler
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v6
        with:
          persist-credentials: false
      - uses: actions/setup-python@v6
        with:
          python-version: "3.11"
          cache: pip
          cache-dependency-path: scripts/requirements/*.txt
      - name: Install fonts with Vietnamese letters, and the tools that read a PDF
        run: |
          sudo apt-get update -qq
          sudo apt-get install -y -qq fonts-noto-core fonts-liberation poppler-utils
      - name: Fetch the Python that the workshop runs in the browser
        run: |
          .ci/fetch-pyodide "$RUNNER_TEMP/pyodide"
          echo "BOOK_PYODIDE=$RUNNER_TEMP/pyodide" >>"$GITHUB_ENV"
      - run: python scripts/run.py test
      - run: python scripts/run.py build --machine cpu-2core
        env:
          BOOK_REPO: ${{ github.repository }}
      - run: python scripts/run.py pdf
      - uses: actions/upload-pages-artifact@v5
        with:
          path: site
          retention-days: 7

  # Colab opens a notebook from a repository, not from a site, so the links lead to a branch.
  notebooks:
    needs: build
    if: github.event_name != 'pull_request' && github.ref_name == github.event.repository.default_branch
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v8
        with:
          name: github-pages
      - name: Push the notebooks to gh-pages, as one commit with no history
        env:
          GH_TOKEN: ${{ github.token }}
        run: |
          tar --extract --file artifact.tar
          git init --quiet --initial-branch gh-pages
          git add '*.ipynb'
          git -c user.name="github-actions[bot]" \
            -c user.email="41898282+github-actions[bot]@users.noreply.github.com" \
            commit --quiet --message "Publish $GITHUB_SHA"
          git -c credential.helper='!gh auth git-credential' \
            push --force "$GITHUB_SERVER_URL/$GITHUB_REPOSITORY.git" gh-pages

  # A push made with the workflow's token starts no Pages build, so deploy the site directly.
  deploy:
    needs: notebooks
    runs-on: ubuntu-24.04
    permissions:
      pages: write
      id-token: write
    environment:
      name: github-pages
      url: ${{ steps.deployment.outputs.page_url }}
    steps:
      - id: deployment
        uses: actions/deploy-pages@v5
