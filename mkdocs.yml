# The `book` plugin expands the pages, fills in the title, language and navigation,
# and writes the search index.
site_name: Framework

theme:
  name: material
  custom_dir: docs/assets/overrides
  font: false
  favicon: assets/favicon.svg
  icon:
    logo: material/layers-triple
  palette:
    - media: "(prefers-color-scheme: light)"
      scheme: default
      primary: custom
      accent: custom
      toggle:
        icon: material/weather-night
    - media: "(prefers-color-scheme: dark)"
      scheme: slate
      primary: custom
      accent: custom
      toggle:
        icon: material/weather-sunny
  features:
    - content.code.copy
    - navigation.footer
    - navigation.indexes
    - navigation.prune

extra_css:
  - assets/styles/book.css

extra_javascript:
  - assets/scripts/page.js
  - assets/scripts/place.js
  - assets/scripts/tables.js
  - assets/scripts/claims.js
  - assets/scripts/found-words.js
  - assets/scripts/tooltips.js

plugins:
  - book

markdown_extensions:
  - admonition
  - attr_list
  - footnotes
  - md_in_html
  - tables
  - toc:
      permalink: true
      toc_depth: 3
      slugify: !!python/object/apply:pymdownx.slugs.slugify { kwds: { case: lower } }
  - pymdownx.arithmatex:
      generic: true
      inline_syntax: [dollar]
      block_syntax: [dollar]
  - pymdownx.details
  - pymdownx.highlight:
      pygments_lang_class: true
  - pymdownx.superfences
  - pymdownx.tabbed:
      alternate_style: true

validation:
  anchors: warn
  unrecognized_links: warn
